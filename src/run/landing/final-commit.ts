// The one commit that a task lands as. It is made in the workspace, through the repository's own hooks.
import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findEpicPlan } from '../../plan/store.ts';
import { decodeText } from '../../system/encoding.ts';
import { Git, gitProgram, hooksFrom, literalPath } from '../../system/git.ts';
import { projectPath } from '../../project/project.ts';
import { oneLine } from '../../system/words.ts';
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
	writeFileSync(messageFile, messageOf(order));
	const settings = [...hooksFrom(workspace.repository.hooksDir), '-c', 'core.splitIndex=false'];
	const args = ['commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file', messageFile];
	const result = await runCommand(site, gitProgram(), signal, [...settings, ...args]);
	if (!result.passed) return { refusal: { ...result, command: 'git commit' } };
	const [commit = '', committedTree] = (await git.run(['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
	return { commit, isPlanInCommit: planPath !== undefined, isChangedByHook: committedTree !== tree };
}

function messageOf({ db, runId, task, progress, contents: { summary } }: CommitOrder): string {
	const { id, title, epic_id } = task;
	const { criterion } = progress;
	const proposed = oneLine(latestOutput(db, id, 'do')?.do_output?.commit_subject ?? '').slice(0, 200);
	const subject = proposed || oneLine(criterion === null ? title : `${title}: ${criterion}`);
	const trailers = Object.entries({ Task: id, Epic: epic_id, Criterion: criterion, Run: runId })
		.filter(([, value]) => value !== null)
		.map(([name, value]) => `Fuel-${name}: ${value}`);
	const body = summary.replace(/(.{1,72})(?: |$)/g, '$1\n').trim();
	const message = [subject.includes(id) ? subject : `${subject} (${id})`, body, trailers.join('\n')].join('\n\n');
	return `${message.replace(/[\0-\x09\x0b-\x1f\x7f-\x9f]/g, '')}\n`;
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
