// Fuel runs the checks itself, on a commit and nothing else.
import { FuelError } from '../system/errors.ts';
import { literalPath, shortHash } from '../system/git.ts';
import { type CommandResult, describeFailure, runCommand, runInOrder, type Site } from '../workspace/commands.ts';
import type { Target } from '../run/landing/branch.ts';
import type { Finding } from '../run/loop.ts';
import { explainBaseFailure } from '../workspace/diagnosis.ts';
import { refreshSetup } from '../workspace/setup.ts';
import type { Criteria } from '../run/proof/criteria.ts';

export interface CheckOrder extends Pick<Criteria, 'commands' | 'steady' | 'waived'> {
	commit: string;
	/** The files that must hold no conflict marker. */
	conflicts: readonly string[];
}

export interface CheckReport {
	results: CommandResult[];
	/** Without the waived ones, which are in `stillFailing`. */
	failed: CommandResult[];
	stillFailing: string[];
	findings: Finding[];
}

/** Without CI, a test runner writes a missing snapshot and passes, or waits for changes. */
export function forChecks(site: Site): Site {
	return { ...site, env: { ...site.env, CI: '1' } };
}

export async function runChecks(site: Site, order: CheckOrder, signal: AbortSignal): Promise<CheckReport> {
	const { steady, waived } = order;
	const report = (results: CommandResult[], findings: Finding[] = []): CheckReport => {
		const failures = results.filter(({ passed }) => !passed);
		const stillFailing = failures.map(({ command }) => command).filter((command) => waived.includes(command));
		return { results, failed: failures.filter(({ command }) => !waived.includes(command)), stillFailing, findings };
	};
	const first = report(await runOnce(site, order, signal));
	if (first.failed.length === 0 || !first.failed.every(({ command }) => steady.includes(command))) return first;
	// All of them, from a clean start: a check may need the one before it, and must not pass on what it left itself.
	const again = await runOnce(site, order, signal);
	const flaky = first.failed.filter(({ command }) =>
		again.some((result) => result.command === command && result.passed),
	);
	return report(
		again,
		flaky.map((failure) => ({
			summary: `\`${failure.command}\` is flaky: it failed, and then passed on the same commit.`,
			details: [describeFailure(failure)],
		})),
	);
}

async function runOnce(site: Site, order: CheckOrder, signal: AbortSignal): Promise<CommandResult[]> {
	const { commit, commands, waived, conflicts } = order;
	const announce = ({ command, passed, result }: CommandResult): void =>
		site.emit({ type: 'check_finished', command, passed, result });
	const results = [await markersLeft(site, commit, conflicts), await refreshSetup(site, commit, signal)].flatMap(
		(result) => result ?? [],
	);
	for (const result of results) announce(result);
	const onStart = (command: string): void => site.emit({ type: 'activity', text: `Checking: ${command}` });
	return [
		...results,
		...(await runInOrder(forChecks(site), [...commands, ...waived], signal, { onStart, onResult: announce })),
	];
}

/** Gives the project's checks that fail on the base. Unless they `mayFail`, the first ends the command. */
export async function checkBase(
	site: Site,
	{ target, mayFail }: { target: Target; mayFail: boolean },
	signal: AbortSignal,
): Promise<CommandResult[]> {
	const failures: CommandResult[] = [];
	for (const command of site.config.verify) {
		site.emit({ type: 'activity', text: `Checking the base: ${command}` });
		const result = await runCommand(forChecks(site), command, signal);
		if (result.passed) continue;
		failures.push(result);
		if (mayFail) continue;
		const message = `The project's checks already fail on ${target.name} (${shortHash(target.commit)}), so no model was called.`;
		const cause = await explainBaseFailure(forChecks(site), target.commit, result, signal);
		throw new FuelError('base_fails', `${message}\n${describeFailure(result)}\n${cause.message}`, {
			hint: `${cause.hint} Or go on with --skip-baseline.`,
		});
	}
	return failures;
}

/** A script that the task has yet to write is worth another iteration. A program that is not installed is not. */
export function isMissingProgram({ command, runnable, output }: CommandResult): boolean {
	return (
		!runnable && !/^\S*[/\\]/.test(command) && !/No such file|can't open|cannot open|: \.{0,2}\/\S+: /i.test(output)
	);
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
