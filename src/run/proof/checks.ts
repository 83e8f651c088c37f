// Fuel runs the checks itself, on a commit and nothing else.
import { FuelError } from '../../system/errors.ts';
import { literalPath, shortHash } from '../../system/git.ts';
import { type CommandResult, describeFailure, runCommand, type Site } from '../workspace/commands.ts';
import type { Target } from '../landing/branch.ts';
import { refreshSetup } from '../workspace/setup.ts';

/** `conflicts` are the files that must hold no conflict marker. */
export async function runChecks(
	site: Site,
	{ commit, commands, conflicts }: { commit: string; commands: readonly string[]; conflicts: readonly string[] },
	signal: AbortSignal,
): Promise<CommandResult[]> {
	await site.workspace.reset(commit);
	const results: CommandResult[] = [];
	const add = (result: CommandResult | undefined): void => {
		if (!result) return;
		results.push(result);
		site.emit({ type: 'check_finished', command: result.command, passed: result.passed, result: result.result });
	};
	add(await markersLeft(site, commit, conflicts));
	add(await refreshSetup(site, commit, signal));
	for (const command of commands) {
		site.emit({ type: 'activity', text: `Checking: ${command}` });
		add(await runCommand(site, command, signal));
	}
	return results;
}

export async function requireSoundBase(site: Site, target: Target, signal: AbortSignal): Promise<void> {
	for (const command of site.config.verify) {
		site.emit({ type: 'activity', text: `Checking the base: ${command}` });
		const result = await runCommand(site, command, signal);
		if (result.passed) continue;
		const message = `The project's checks already fail on ${target.name} (${shortHash(target.commit)}), so no model was called.`;
		throw new FuelError('base_fails', `${message}\n${describeFailure(result)}`, {
			hint: 'Checks see committed files only: see `workspace.setup` and `workspace.link`. Fix the cause, or go on with --skip-baseline.',
		});
	}
}

async function markersLeft(
	{ workspace }: Site,
	commit: string,
	conflicts: readonly string[],
): Promise<CommandResult | undefined> {
	if (conflicts.length === 0) return undefined;
	const pattern = '^(<<<<<<<|>>>>>>>) ';
	const { ok, stdout } = await workspace.git.attempt([
		'grep',
		'--no-color',
		'-nE',
		pattern,
		commit,
		'--',
		...conflicts.map(literalPath),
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
