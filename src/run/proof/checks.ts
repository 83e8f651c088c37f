// Fuel runs the checks itself, on a commit and nothing else.
import { FuelError } from '../../system/errors.ts';
import { literalPath, shortHash } from '../../system/git.ts';
import { type CommandResult, describeFailure, runCommand, runInOrder, type Site } from '../workspace/commands.ts';
import type { Target } from '../landing/branch.ts';
import { explainBaseFailure } from '../workspace/diagnosis.ts';
import { refreshSetup } from '../workspace/setup.ts';

/** `conflicts` are the files that must hold no conflict marker. */
export async function runChecks(
	site: Site,
	{ commit, commands, conflicts }: { commit: string; commands: readonly string[]; conflicts: readonly string[] },
	signal: AbortSignal,
): Promise<CommandResult[]> {
	const announce = ({ command, passed, result }: CommandResult): void =>
		site.emit({ type: 'check_finished', command, passed, result });
	const results = [await markersLeft(site, commit, conflicts), await refreshSetup(site, commit, signal)].flatMap(
		(result) => result ?? [],
	);
	for (const result of results) announce(result);
	const onStart = (command: string): void => site.emit({ type: 'activity', text: `Checking: ${command}` });
	return [...results, ...(await runInOrder(site, commands, signal, { onStart, onResult: announce }))];
}

export async function requireSoundBase(site: Site, target: Target, signal: AbortSignal): Promise<void> {
	for (const command of site.config.verify) {
		site.emit({ type: 'activity', text: `Checking the base: ${command}` });
		const result = await runCommand(site, command, signal);
		if (result.passed) continue;
		const message = `The project's checks already fail on ${target.name} (${shortHash(target.commit)}), so no model was called.`;
		const cause = await explainBaseFailure(site, target.commit, result, signal);
		throw new FuelError('base_fails', `${message}\n${describeFailure(result)}\n${cause.message}`, {
			hint: `${cause.hint} Or go on with --skip-baseline.`,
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
