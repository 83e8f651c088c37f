// Fuel runs the checks itself, on a commit and nothing else.
import { literalPath } from '../system/git.ts';
import { type CommandResult, describeFailure } from '../workspace/commands.ts';
import type { CheckWorkspace, Finding } from '../workspace/workspace.ts';

export interface CheckOrder {
	commit: string;
	commands: readonly string[];
	/** Those of them that passed before this work. If only they fail, they get a second try. */
	steady: readonly string[];
	/** Commands that run too, and may fail. */
	waived: readonly string[];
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
export function runCheck(workspace: CheckWorkspace, command: string, signal: AbortSignal): Promise<CommandResult> {
	return workspace.run(command, signal, { env: { CI: '1' } });
}

export async function runChecks(
	workspace: CheckWorkspace,
	order: CheckOrder,
	signal: AbortSignal,
): Promise<CheckReport> {
	const { steady, waived } = order;
	const report = (results: CommandResult[], findings: Finding[] = []): CheckReport => {
		const failures = results.filter(({ passed }) => !passed);
		const stillFailing = failures.map(({ command }) => command).filter((command) => waived.includes(command));
		return { results, failed: failures.filter(({ command }) => !waived.includes(command)), stillFailing, findings };
	};
	const first = report(await runOnce(workspace, order, signal));
	if (first.failed.length === 0 || !first.failed.every(({ command }) => steady.includes(command))) return first;
	// All of them, from a clean start: a check may need the one before it, and must not pass on what it left itself.
	const again = await runOnce(workspace, order, signal);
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

/**
 * One check may build for the next. But if they changed tracked files, as a formatter does, the later ones must also
 * pass on those files as they are committed.
 */
async function runOnce(workspace: CheckWorkspace, order: CheckOrder, signal: AbortSignal): Promise<CommandResult[]> {
	const commands = [...order.commands, ...order.waived];
	const announced = (ran: CommandResult): CommandResult => {
		workspace.emit({ type: 'check_finished', command: ran.command, passed: ran.passed, result: ran.result });
		return ran;
	};
	const run = (command: string): Promise<CommandResult> => {
		workspace.emit({ type: 'activity', text: `Checking: ${command}` });
		return runCheck(workspace, command, signal);
	};
	const unprepared = [await workspace.prepare(order.commit, signal), await markersLeft(workspace, order)];
	const before = unprepared.flatMap((failure) => (failure ? announced(failure) : []));
	const results: CommandResult[] = [];
	for (const command of commands) results.push(announced(await run(command)));
	const isChanged = results.length > 1 && results.every(({ passed }) => passed) && (await workspace.restoreTracked());
	for (const [index, command] of isChanged ? [...commands.entries()].slice(1) : []) {
		const again = await run(command);
		await workspace.restoreTracked();
		const result = `${again.result} on the committed files, which an earlier check changes`;
		if (!again.passed) results[index] = announced({ ...again, result });
	}
	return [...before, ...results];
}

/** A script that the task has yet to write is worth another iteration. A program that the shell can't find is not. */
export async function lacksProgram(workspace: CheckWorkspace, command: string, signal: AbortSignal): Promise<boolean> {
	const statements = command.replace(/'[^']*'|"[^"]*"|<<.*/gs, "''").split(/[;&|\n]/);
	const names = statements.flatMap((each) => /^\s*(?:\w+=\S*\s+)*([a-z][\w.+-]*)(?:\s|$)/i.exec(each)?.[1] ?? []);
	return names.length > 0 && !(await workspace.run(`type ${names.join(' ')}`, signal)).passed;
}

async function markersLeft(
	{ git }: CheckWorkspace,
	{ commit, conflicts }: CheckOrder,
): Promise<CommandResult | undefined> {
	if (conflicts.length === 0) return undefined;
	const search = ['grep', '--no-color', '-nE', '^(<<<<<<<|>>>>>>>) ', commit, '--', ...conflicts.map(literalPath)];
	const { ok, stdout } = await git.attempt(search);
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
