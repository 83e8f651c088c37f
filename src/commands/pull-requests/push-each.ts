// `fuel consume --push`: an epic's branch is pushed as its tasks land, so that a machine that is lost loses one task at most.
import { loadConfig } from '../../project/config/load.ts';
import { branchNameOf } from '../../repository/epic-branch.ts';
import { openRepository } from '../../repository/repository.ts';
import type { Runner, RunResult } from '../../run/runner.ts';
import { requireOwnBranch } from '../../ship/destination.ts';
import { push } from '../../ship/push.ts';
import { errorMessage, usageError } from '../../system/errors.ts';
import { branchOf, landedCommits } from '../../tracker/work/epic-branch.ts';
import { findEpic } from '../../tracker/work/ids.ts';
import { getTask, listTasks } from '../../tracker/work/tasks.ts';
import type { Invocation } from '../cli/command.ts';

/** A push that fails is a warning while the work goes on, and an error if the last one fails too. */
export async function whilePushing(
	{ tracker, project, options }: Invocation & { options: { epic?: string; branch?: string } },
	runner: Runner,
	warn: (message: string) => void,
	work: () => Promise<RunResult>,
): Promise<RunResult> {
	const { env } = process;
	const [repository, config] = [await openRepository(project, env), loadConfig(project, env)];
	const pushing = {
		repository,
		config,
		env,
		hasTerminal: false,
		signal: new AbortController().signal,
		onActivity: () => undefined,
	};
	const db = tracker.open();
	const pushEpic = async (epicId: string): Promise<void> => {
		const branch = branchOf(db, epicId).name;
		const commit = branch && (await repository.git.commitOf(`refs/heads/${branch}`));
		if (!branch || !commit || landedCommits(db, epicId).length === 0) return;
		const remote = await requireOwnBranch(repository.git, branch);
		if (commit !== (await repository.git.commitOf(`refs/remotes/${remote.name}/${branch}`)))
			await push(db, epicId, { remote, branch, commit }, pushing);
	};
	const named = options.epic === undefined ? undefined : findEpic(db, options.epic).id;
	const epics = new Set(named ? [named] : []);
	let queue = Promise.resolve();
	const unsubscribe = runner.subscribe((event) => {
		const epicId =
			event.type === 'epic_finished'
				? event.epic_id
				: event.type === 'run_finished' || event.type === 'landed'
					? getTask(db, event.task_id).epic_id
					: null;
		if (epicId === null) return;
		epics.add(epicId);
		queue = queue.then(() => pushEpic(epicId)).catch((error: unknown) => warn(errorMessage(error)));
	});
	try {
		const ready = listTasks(db, { epicId: named, statuses: ['open'] }).filter((task) => task.ready);
		for (const epicId of new Set(ready.map((task) => task.epic_id))) {
			const branch = options.branch ?? branchNameOf(db, config, epicId);
			if (branch === undefined) {
				throw usageError(
					`--push pushes an epic's own branch, and ${epicId ?? 'a task without an epic'} has none.`,
					'Name one: `fuel consume --epic EPIC --branch NAME --push`.',
				);
			}
			await requireOwnBranch(repository.git, branch);
		}
		const result = await work().finally(() => queue);
		// The plan's commit comes last.
		for (const epicId of epics) await pushEpic(epicId);
		return result;
	} finally {
		unsubscribe();
		db.close();
	}
}
