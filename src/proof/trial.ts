// Runs a plan's commands on a commit, outside any run: before approval, or to see that delivered work still holds.
import { posix } from 'node:path';
import type { KeyedPlan } from '../plan/keys.ts';
import { isRetired } from '../plan/model.ts';
import type { Config } from '../project/config/schema.ts';
import { detectCommands } from '../project/detect-commands.ts';
import { FuelError } from '../system/errors.ts';
import { type CommandResult, describeFailure } from '../workspace/commands.ts';
import { excerpt } from '../system/telling-lines.ts';
import type { Repository } from '../repository/repository.ts';
import { openJob } from '../workspace/job.ts';
import type { WorkspaceEvent } from '../workspace/workspace.ts';
import { runChecks } from './checks.ts';

/** A task or a criterion. */
export interface Item {
	name: string;
	verify: readonly string[];
	isDelivered: boolean;
	/** What its plan is going to write, which its commands may need. */
	files: readonly string[];
}

export type TrialOutcome = 'fails_as_it_should' | 'already_passes' | 'cannot_run' | 'holds' | 'broken';

/** As `--json` prints it. */
export interface Tried extends Pick<CommandResult, 'command' | 'result' | 'output'> {
	items: string[];
	outcome: TrialOutcome;
}

export interface TrialOptions {
	repository: Repository;
	config: Config;
	env: NodeJS.ProcessEnv;
	signal: AbortSignal;
	onActivity: (text: string) => void;
}

// What a runner says when it is called wrongly, or is not there. A plan that writes `mendedBy` may be about to mend that.
const misuses: [command: RegExp, output: RegExp, mendedBy?: string][] = [
	[
		/\b(npm|pnpm|yarn|bun)\b/,
		/Missing script|Command "[^"]+" not found|Couldn't find a script|Script not found/,
		'package.json',
	],
	[/\bnpx\b/, /could not determine executable|npx canceled|npm (error|ERR!) (code )?E?404/, 'package.json'],
	[/\bmake\b/, /No rule to make target '[\w-]+'\.|no makefile found/, 'Makefile'],
	[/ -m (pytest|tox|nox|mypy|ruff|flake8)\b/, /: No module named (pytest|tox|nox|mypy|ruff|flake8)$/m],
	[/\bpytest\b/, /error: unrecognized arguments/, 'conftest.py'],
	[
		/^/,
		/^\S*node: bad option|CACError: Unknown option|Unrecognized CLI Parameter|sh: .*[sS]yntax error|unexpected EOF while looking/m,
	],
];

export function itemsOf({ mode, tasks, criteria }: KeyedPlan): Item[] {
	const files = tasks.flatMap((task) => task.files.map(({ path }) => path));
	return [...(mode === 'pre-planned' ? tasks : []), ...criteria.filter((criterion) => !isRetired(criterion))].map(
		({ key, verify, done }) => ({
			name: key,
			verify,
			isDelivered: done,
			files,
		}),
	);
}

export function commandsIn(items: readonly Item[]): string[] {
	return [...new Set(items.flatMap(({ verify }) => verify))];
}

export async function presentCommit({ git }: Repository): Promise<string> {
	const commit = await git.commitOf('HEAD');
	if (commit !== undefined) return commit;
	throw new FuelError('no_commit', 'This repository has no commit yet, and the commands run on committed files.', {
		hint: 'Make one: `git add -A && git commit -m "Start"`.',
	});
}

/** Each command runs once. One that delivered and unfinished items share is judged for each. */
export async function tryItems(items: readonly Item[], commit: string, options: TrialOptions): Promise<Tried[]> {
	const { repository, config, env, signal, onActivity } = options;
	const emit = (event: WorkspaceEvent): void => (event.type === 'activity' ? onActivity(event.text) : undefined);
	const job = await openJob({ repository, config, env, emit });
	const order = { commit, commands: commandsIn(items), steady: [], waived: [], conflicts: [] };
	const { results } = await runChecks(job.checking, order, signal).finally(() => job.close());
	const unbuilt = results.length > order.commands.length ? results[0] : undefined;
	if (unbuilt) {
		throw new FuelError('setup_failed', `The workspace could not be set up: ${describeFailure(unbuilt)}`, {
			hint: 'Fix `workspace.setup` in .fuel/config.yaml. It runs on committed files and `workspace.link` only.',
		});
	}
	return results.flatMap((ran) =>
		[true, false].flatMap((isDelivered) => {
			const some = items.filter((item) => item.isDelivered === isDelivered && item.verify.includes(ran.command));
			const outcome = outcomeOf(ran, isDelivered, isDelivered ? [] : some.flatMap(({ files }) => files));
			const { command, result, output } = ran;
			return some.length > 0
				? { command, items: some.map(({ name }) => name), outcome, result, output: excerpt(output, 2000) }
				: [];
		}),
	);
}

export function isTrouble({ outcome }: Tried): boolean {
	return outcome === 'broken' || outcome === 'cannot_run';
}

/** A command of the project's that would serve as its `verify`, if it has none. */
export function suggestedCheck(root: string, config: Config, env: NodeJS.ProcessEnv): string | null {
	return (config.verify.length === 0 && detectCommands(root, env)?.verify) || null;
}

function outcomeOf(ran: CommandResult, isDelivered: boolean, toCome: readonly string[]): TrialOutcome {
	const { passed, runnable, exit_code, command, output } = ran;
	if (passed) return isDelivered ? 'holds' : 'already_passes';
	const names = toCome.map((path) => posix.basename(path));
	const isAbsent = !runnable && !names.some((name) => output.trimEnd().split('\n').at(-1)?.includes(name));
	const isMisused = misuses.some(
		([program, complaint, file = '']) => program.test(command) && complaint.test(output) && !names.includes(file),
	);
	if (isAbsent || isMisused || exit_code === null) return 'cannot_run';
	return isDelivered ? 'broken' : 'fails_as_it_should';
}
