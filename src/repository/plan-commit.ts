// Where an epic's progress is written: into a plan file that is not committed, or into a commit of the plan's own.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasSameWording, writeLogEntry } from '../plan/progress.ts';
import { findEpicPlan } from '../plan/store.ts';
import { isInside, projectPath } from '../project/project.ts';
import { decodeText } from '../system/encoding.ts';
import { errorMessage, explainError, FuelError } from '../system/errors.ts';
import { readIfPresent, realPath } from '../system/files.ts';
import { type Git, literalPath } from '../system/git.ts';
import { clip, oneLine } from '../system/words.ts';
import { editEpicPlan } from '../tracker/changes/close.ts';
import type { Database } from '../tracker/db/database.ts';
import { currentPlan, missingFrom, withoutReopened, withProgress } from '../tracker/plans/progress.ts';
import { addDiscoveries } from '../tracker/runs/rows.ts';
import { addUpkeepCommit, branchOf, writeBranch } from '../tracker/work/epic-branch.ts';
import { acceptedPlan, earlierPlans, getEpic } from '../tracker/work/epics.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import { commitsOf } from './epic-diff.ts';
import { plansFolder, type Repository } from './repository.ts';
import { inScratch, writeTree } from './scratch.ts';
import { branchLine, landAs, landedLine, type LandCommit } from './upkeep.ts';

/** The plan in the user's checkout. */
interface Copy {
	/** From the top of the repository. */
	path: string;
	text: string;
	/** `edited` is committed and changed since. `staged` and `private` ones are left to the user to commit. */
	state: 'committed' | 'edited' | 'untracked' | 'staged' | 'private' | 'absent';
}

export interface PlanCommitOptions {
	branch: string;
	/** Puts a plan that was never committed on the branch, before its epic ends. */
	joins?: boolean;
	trailers: boolean;
	land: LandCommit;
}

/** After a landing. A committed file is left as it is, so that nothing stands in the way of a pull. Gives a warning. */
export async function tickWorkingPlan(
	db: Database,
	repository: Repository,
	epicId: string | null,
): Promise<string | undefined> {
	if (epicId === null) return undefined;
	try {
		const { state, text } = await copyOf(db, repository, epicId);
		const { name, base } = branchOf(db, epicId);
		if (state !== 'committed') editEpicPlan(db, epicId, (present) => withProgress(db, epicId, present));
		else if (base !== null && wasAccepted(db, epicId, text) && name !== (await checkedOut(repository)))
			writeBranch(db, epicId, { old_copy: text });
		return undefined;
	} catch (error) {
		return `The plan of ${epicId} could not be ticked. ${errorMessage(explainError(error) ?? error)}`;
	}
}

/** Commits the plan's progress on the branch where its work lands, if any is missing there. Gives sentences for the user. */
export async function commitPlan(
	db: Database,
	repository: Repository,
	epicId: string,
	options: PlanCommitOptions,
): Promise<string[]> {
	const { branch, trailers, land } = options;
	const isOwn = branchOf(db, epicId).name === branch;
	if (isOwn) logStops(db, epicId);
	const messages = [(await tickWorkingPlan(db, repository, epicId)) ?? []].flat();
	const isDone = getEpic(db, epicId).status === 'done';
	const next = await planTree(db, repository, epicId, branch, options.joins || (isOwn && isDone));
	if (!next) return messages;
	const { copy, tip, tree, before, text } = next;
	if (tree !== undefined) {
		const body = await bodyOf(db, repository.git, epicId, before, isOwn);
		const subject = `Record the progress of ${epicId} in its plan`;
		const message = { subject, type: 'docs', body, epicId: trailers ? epicId : null };
		const landed = await landAs(repository.git, land, { branch, tree, parents: [tip] }, message);
		if ('refusal' in landed && (await repository.git.branch(branch))?.commit !== tip)
			return commitPlan(db, repository, epicId, options);
		if ('refusal' in landed) {
			editEpicPlan(db, epicId, (present) => withProgress(db, epicId, present));
			const cause = clip(oneLine(landed.refusal), 400);
			// Unlike the verdict of a check or a hook, this may be over by the next command.
			if (landed.by === 'branch') throw new FuelError('not_committed', cause);
			return [...messages, `The work is on ${branch}, but its ticks in ${copy.path} could not be committed. ${cause}`];
		}
		addUpkeepCommit(db, epicId, landed.commit);
	}
	if (!isOwn || branch === (await checkedOut(repository))) return messages;
	writeBranch(db, epicId, { old_copy: branchOf(db, epicId).old_copy ?? '' });
	if (!hasSameWording(text, acceptedPlan(db, epicId)))
		messages.push(
			`${copy.path} has edits on ${branch} that you have not accepted. Switch to it, and see \`fuel plan diff ${epicId}\`.`,
		);
	return isDone ? [...messages, ...(await movePlan(db, repository, epicId, branch, text))] : messages;
}

interface PlanTree {
	copy: Copy;
	tip: string;
	/** Undefined if the branch is up to date. */
	tree: string | undefined;
	before: string;
	text: string;
}

/** The branch's tree with the plan as it stands. Undefined if the plan is not to be committed there. Moves no branch. */
export async function planTree(
	db: Database,
	repository: Repository,
	epicId: string,
	branch: string,
	joins = true,
): Promise<PlanTree | undefined> {
	const copy = await copyOf(db, repository, epicId);
	const { path, state } = copy;
	const found = await repository.git.branch(branch);
	if (!found || state === 'private') return undefined;
	const tip = found.commit;
	const isThere = (await repository.git.run(['ls-tree', tip, '--', literalPath(path)])).startsWith('100');
	if (!isThere && !joins) return undefined;
	const isHere = branch === (await checkedOut(repository));
	if (isHere && (state === 'staged' || (state === 'absent' && isThere))) return undefined;
	return inScratch(repository, tip, async (git) => {
		const file = join(git.cwd, path);
		if (isThere) await git.run(['checkout-index', '--', path]);
		const before = readText(file);
		const [ticked, accepted] = [
			withProgress(db, epicId, withoutReopened(db, epicId, before)),
			currentPlan(db, epicId, before),
		];
		// What someone else has written on the branch is never replaced.
		const mayReplace = !isThere || wasAccepted(db, epicId, before);
		const isOutdated = !hasSameWording(before, accepted) && (!isHere || copy.text === branchOf(db, epicId).old_copy);
		const text =
			!isThere || (mayReplace && (isOutdated || (state !== 'committed' && copy.text === accepted))) ? accepted : ticked;
		if (isHere && (state === 'edited' || state === 'untracked') && copy.text !== text) return undefined;
		if (text === before) return { copy, tip, tree: undefined, before, text };
		mkdirSync(dirname(file), { recursive: true });
		writeFileSync(file, text);
		await git.run(['update-index', '--add', '--', path]);
		// The plan may have been committed under its draft's name.
		const draft = `${dirname(path)}/draft-${basename(path).replace(/-e-[0-9a-f]{6}\.md$/, '.md')}`;
		if (!isThere && !existsSync(join(repository.git.cwd, draft)))
			await git.run(['update-index', '--force-remove', '--', draft]);
		const tree = await writeTree(git);
		const isSame = tree === (await git.run(['rev-parse', `${tip}^{tree}`]));
		return { copy, tip, tree: isSame ? undefined : tree, before, text };
	});
}

async function copyOf(db: Database, repository: Repository, epicId: string): Promise<Copy> {
	const { git, prefix } = repository;
	const planFile = getEpic(db, epicId).plan_file;
	const found = findEpicPlan(db.project, { id: epicId, planFile });
	const path = prefix + (found ? projectPath(db.project, found.path) : planFile);
	const file = join(git.cwd, path);
	const text = found?.text ?? '';
	const isLinked = !isInside(git.cwd, file) || realPath(file) !== file || !path.startsWith(plansFolder(repository));
	if (isLinked || found?.problem) return { path, text, state: 'private' };
	if (!found)
		return { path, text, state: (await git.attempt(['check-ignore', '-q', '--', path])).ok ? 'private' : 'absent' };
	const status = ['--no-optional-locks', 'status', '--porcelain', '-unormal', '--ignored', '--', literalPath(path)];
	const states: Record<string, Copy['state']> = { '': 'committed', ' M': 'edited', '??': 'untracked', '!!': 'private' };
	return { path, text, state: states[(await git.run(status)).slice(0, 2)] ?? 'staged' };
}

export function wasAccepted(db: Database, epicId: string, text: string): boolean {
	return (
		hasSameWording(text, acceptedPlan(db, epicId)) ||
		earlierPlans(db, epicId).some((plan) => hasSameWording(text, plan))
	);
}

/** Takes a finished epic's uncommitted plan out of the checkout, where it would block the pull of its merge. */
export async function movePlan(
	db: Database,
	repository: Repository,
	epicId: string,
	branch: string,
	onBranch: string,
): Promise<string[]> {
	const { git } = repository;
	const { path, text, state } = await copyOf(db, repository, epicId);
	if ((state !== 'untracked' && state !== 'edited') || branch === (await checkedOut(repository))) return [];
	if (text !== onBranch)
		return [
			`${path} has edits that ${branch} lacks, so it stays here, and git will not pull over it. To commit them, run \`fuel accept-plan ${epicId}\` before \`fuel pr\`.`,
		];
	const file = join(git.cwd, path);
	if (state === 'untracked') rmSync(file);
	else await git.run(['checkout-index', '--force', '--index', '--', path]);
	writeBranch(db, epicId, { old_copy: readText(file) });
	return [`The plan has moved to ${branch}, and comes back with its merge. Read it with \`fuel plan show ${epicId}\`.`];
}

/** So that whoever takes the epic over learns why. */
function logStops(db: Database, epicId: string): void {
	for (const task of listTasks(db, { epicId, statuses: ['failed'] })) {
		const why = clip(oneLine(task.question?.text ?? task.close_reason ?? ''), 400);
		const entry = {
			date: task.updated_at,
			key: task.plan_key ?? task.id,
			event: 'stopped',
			text: `${why} (${task.stop_reason})`,
		} as const;
		db.change(() => addDiscoveries(db, task.id, [{ section: 'Progress Log', text: writeLogEntry(entry) }]));
	}
}

/** With trailers off, this is how another clone finds the tasks' commits. */
async function bodyOf(db: Database, git: Git, epicId: string, before: string, isOwn: boolean): Promise<string[]> {
	const { name, base } = branchOf(db, epicId);
	const lines: string[] = [];
	const missing = missingFrom(db, epicId, before).filter(({ entry }) => entry?.event === 'landed');
	for (const taskId of new Set(missing.map((logged) => logged.taskId))) {
		// A self-guided task has a commit for each criterion.
		const keys = missing.flatMap((logged) => (logged.taskId === taskId && logged.entry?.key) || []);
		const commits = (await commitsOf(db, git, taskId)).slice(-keys.length);
		lines.push(...commits.map(({ subject }, index) => landedLine(`${epicId}/${keys[index]}`, subject)));
	}
	return [lines.join('\n'), isOwn && name ? branchLine(epicId, name, base) : ''];
}

function checkedOut({ git }: Repository): Promise<string> {
	return git.run(['branch', '--show-current']);
}

function readText(file: string): string {
	return decodeText(readIfPresent(file) ?? Buffer.alloc(0));
}
