// The one commit that a task lands as. It is made in the workspace, through the repository's own hooks.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findEpicPlan } from '../../plan/store.ts';
import { decodeText } from '../../system/encoding.ts';
import { realPath } from '../../system/files.ts';
import { literalPath } from '../../system/git.ts';
import { isInside, projectPath } from '../../project/project.ts';
import { commitMessage } from './message.ts';
import { getEpic } from '../../tracker/work/epics.ts';
import { type CommandResult, describeFailure, type Site } from '../workspace/commands.ts';
import { type Contents, enterInPlan } from './delivery.ts';
import { commitThroughHooks, type HookedCommit, isBeyondEdits } from './hooks.ts';
import { loopStateOf } from '../../tracker/runs/runs.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import type { Database } from '../../tracker/db/database.ts';
import type { Progress } from '../progress.ts';
import { latestOutput } from '../steps/contracts.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface CommitOrder {
	db: Database;
	runId: string;
	task: Task;
	progress: Progress;
	contents: Contents;
	/** The plan file to tick in the commit, and what to enter there. */
	plan: { path: string; entry: Contents } | undefined;
	signal: AbortSignal;
}

export type FinalCommit =
	| { refusal: CommandResult; isBeyondEdits?: boolean }
	| { refusal?: undefined; commit: string; isChangedByHook: boolean };

export async function makeFinalCommit(site: Site, order: CommitOrder): Promise<FinalCommit> {
	const { db, runId, task, progress, plan, signal } = order;
	const messageFile = join(site.workspace.slot, 'commit-message.txt');
	const proposed = latestOutput(db, task.id, 'do')?.do_output?.commit_subject;
	const facts = { task, runId, criterion: progress.criterion, proposed, summary: order.contents.summary };
	writeFileSync(messageFile, commitMessage(facts, site.config.commit));
	const hooked = { branch: progress.target, base: progress.work.base, messageFile, signal };
	const made = await commitWith(site, order, hooked);
	const { refusal } = made;
	// With the plan in it, that may be all that the hook objects to.
	if (!refusal || plan) return made;
	const earlier = loopStateOf(db, task.id)?.journal.filter(({ run_id }) => run_id === runId) ?? [];
	const isRepeated = earlier.some(({ details }) => details.includes(describeFailure(refusal)));
	return { refusal, isBeyondEdits: await isBeyondEdits(site, hooked, refusal, isRepeated) };
}

async function commitWith(site: Site, order: CommitOrder, hooked: HookedCommit): Promise<FinalCommit> {
	const { workspace } = site;
	const { db, task, progress, plan } = order;
	await workspace.reset(progress.work.tip);
	const { git } = workspace;
	workspace.enter();
	if (plan) {
		const file = join(git.cwd, plan.path);
		const text = decodeText(readFileSync(file));
		writeFileSync(file, enterInPlan(db, text, task, plan.entry));
		await git.run(['update-index', '--', plan.path]);
	}
	const tree = await git.run(['write-tree']);
	const result = await commitThroughHooks(site, hooked);
	if (!result.passed) return { refusal: result };
	const [commit = '', committedTree] = (await git.run(['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
	return { commit, isChangedByHook: committedTree !== tree };
}

/** The epic's plan from the top of the repository, if it is committed and the user has not changed it. */
export async function unmodifiedPlan(
	db: Database,
	task: Task,
	workspace: Workspace,
	checkout: string | undefined,
): Promise<string | undefined> {
	if (task.epic_id === null) return undefined;
	const { project } = db;
	const planFile = getEpic(db, task.epic_id).plan_file;
	const found = findEpicPlan(project, { id: task.epic_id, planFile });
	const path = workspace.repository.prefix + (found ? projectPath(project, found.path) : planFile);
	const file = join(workspace.git.cwd, path);
	// Git follows no link to it.
	if (!isInside(workspace.git.cwd, file) || realPath(file) !== file || !existsSync(file)) return undefined;
	if (checkout === undefined) return path;
	const status = await workspace.git
		.at(checkout)
		.run(['--no-optional-locks', 'status', '--porcelain', '--', literalPath(path)]);
	return status === '' ? path : undefined;
}
