// The one commit that a task lands as. It is made in the workspace, through the repository's own hooks.
import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findEpicPlan } from '../../plan/store.ts';
import { decodeText } from '../../system/encoding.ts';
import { Git, gitProgram, hooksFrom, literalPath } from '../../system/git.ts';
import { projectPath } from '../../project/project.ts';
import { commitMessage } from './message.ts';
import { getEpic } from '../../tracker/work/epics.ts';
import { type CommandResult, runCommand, type Site } from '../workspace/commands.ts';
import { type Contents, enterInPlan } from './delivery.ts';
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
	/** The one that is on the target branch. */
	checkout: string | undefined;
	signal: AbortSignal;
}

export type FinalCommit =
	| { refusal: CommandResult }
	| { refusal?: undefined; commit: string; isPlanInCommit: boolean; isChangedByHook: boolean };

export async function makeFinalCommit(site: Site, order: CommitOrder): Promise<FinalCommit> {
	await site.workspace.reset(order.progress.work.tip);
	const planPath = await unmodifiedPlan(order.db, order.task, site.workspace, order.checkout);
	const made = await commitWith(site, order, planPath);
	// A hook may object to the plan file alone, which never blocks a landing.
	return made.refusal && planPath !== undefined ? commitWith(site, order, undefined) : made;
}

async function commitWith(site: Site, order: CommitOrder, planPath: string | undefined): Promise<FinalCommit> {
	const { workspace } = site;
	const { db, runId, task, progress, contents, signal } = order;
	await workspace.reset(progress.work.tip);
	const { git } = workspace;
	workspace.enter();
	if (planPath !== undefined) {
		const file = join(git.cwd, planPath);
		const text = decodeText(readFileSync(file));
		writeFileSync(file, enterInPlan(db, text, task, contents));
		await git.run(['update-index', '--', planPath]);
	}
	const tree = await git.run(['write-tree']);
	await workspace.pointHeadAt(progress.work.base);
	const messageFile = join(db.project.runsDir, runId, 'commit-message.txt');
	const proposed = latestOutput(db, task.id, 'do')?.do_output?.commit_subject;
	const facts = { task, runId, criterion: progress.criterion, proposed, summary: contents.summary };
	writeFileSync(messageFile, commitMessage(facts, site.config.commit));
	const settings = [...hooksFrom(workspace.repository.hooksDir), '-c', 'core.splitIndex=false'];
	const args = ['commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file', messageFile];
	const result = await runCommand(site, gitProgram(), signal, [...settings, ...args]);
	if (!result.passed) return { refusal: { ...result, command: 'git commit' } };
	const [commit = '', committedTree] = (await git.run(['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
	return { commit, isPlanInCommit: planPath !== undefined, isChangedByHook: committedTree !== tree };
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
	if (!lstatSync(join(workspace.git.cwd, path), { throwIfNoEntry: false })?.isFile()) return undefined;
	if (checkout === undefined) return path;
	const status = await new Git(checkout).run(['--no-optional-locks', 'status', '--porcelain', '--', literalPath(path)]);
	return status === '' ? path : undefined;
}
