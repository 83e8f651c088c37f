// Fuel runs the checks itself, on a commit and nothing else.
import { FuelError } from '../../system/errors.ts';
import { literalPath, shortHash } from '../../system/git.ts';
import { type CommandResult, describeFailure, runCommand } from '../workspace/commands.ts';
import type { Run } from '../run.ts';
import { refreshSetup } from '../workspace/setup.ts';

export async function runChecks(
	run: Run,
	commit: string,
	commands: readonly string[],
	signal: AbortSignal,
): Promise<CommandResult[]> {
	await run.workspace.reset(commit);
	const results: CommandResult[] = [];
	const add = (result: CommandResult | undefined): void => {
		if (!result) return;
		results.push(result);
		run.emit({ type: 'check_finished', command: result.command, passed: result.passed, result: result.result });
	};
	add(await markersLeft(run, commit));
	add(await refreshSetup(run, commit, signal));
	for (const command of commands) {
		run.emit({ type: 'activity', text: `Checking: ${command}` });
		add(await runCommand(run, command, signal));
	}
	return results;
}

/** The first run of a command does it for all, in its new workspace. */
export function requireSoundBase(run: Run, commit: string): Promise<void> {
	const { session } = run;
	const check = async (): Promise<void> => {
		for (const command of session.options.skipBaseline ? [] : session.config.verify) {
			run.emit({ type: 'activity', text: `Checking the base: ${command}` });
			const result = await runCommand(run, command, session.signal);
			if (result.passed) continue;
			const message = `The project's checks already fail on ${run.target} (${shortHash(commit)}), so no model was called.`;
			throw new FuelError('base_fails', `${message}\n${describeFailure(result)}`, {
				hint: 'Checks see committed files only: see `workspace.setup` and `workspace.link`. Fix the cause, or go on with --skip-baseline.',
			});
		}
	};
	session.baseline ??= check();
	return session.baseline;
}

async function markersLeft({ progress, workspace }: Run, commit: string): Promise<CommandResult | undefined> {
	if (progress.conflicts.length === 0) return undefined;
	const pattern = '^(<<<<<<<|>>>>>>>) ';
	const { ok, stdout } = await workspace.git.attempt([
		'grep',
		'--no-color',
		'-nE',
		pattern,
		commit,
		'--',
		...progress.conflicts.map(literalPath),
	]);
	if (!ok) return undefined;
	const output = stdout.replaceAll(`${commit}:`, '');
	return {
		command: 'no conflict markers',
		exit_code: null,
		passed: false,
		runnable: true,
		result: 'markers are left',
		output,
	};
}
