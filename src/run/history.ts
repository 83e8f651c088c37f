// What reached this clone's history without its Fuel: tasks that a teammate landed, and held work that was merged by hand.
import { findEpicPlan } from '../plan/store.ts';
import { errorMessage } from '../system/errors.ts';
import { isGitError, shortHash } from '../system/git.ts';
import { listSome } from '../system/words.ts';
import type { Database } from '../tracker/db/database.ts';
import { runsWithStatus } from '../tracker/runs/rows.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { setCriteriaMet } from '../tracker/changes/close.ts';
import { acceptedPlan, criteriaOf, getEpic, listEpics } from '../tracker/work/epics.ts';
import { foundCommits, isOfAnotherTask, type Sought, soughtWork, writeFoundCommits } from '../tracker/work/found.ts';
import { addAlias } from '../tracker/work/ids.ts';
import { writeStatus } from '../tracker/work/task-rows.ts';
import { removeOldSetup } from '../repository/old-setup.ts';
import { tickWorkingPlan } from '../repository/plan-commit.ts';
import { getTask, type Task } from '../tracker/work/tasks.ts';
import { inRepository, type Repository } from '../repository/repository.ts';
import { findLandings } from '../repository/history/landings.ts';
import { closeIfMerged } from './merged-by-hand.ts';

// For clocks that differ.
const leewayMs = 7 * 24 * 3600 * 1000;

/** Gives the function to call before a task is chosen. It reads the log only when something has moved. */
export function watchHistory(
	db: Database,
	open: () => Promise<Repository>,
	warn: (message: string) => void,
): () => Promise<void> {
	let seen = '';
	return async () => {
		const work = [soughtWork(db), runsWithStatus(db, 'review').map(({ id }) => id)];
		if (db.project.gitRoot === undefined || work.flat().length === 0) return;
		const repository = await open();
		const now = JSON.stringify([work, (await repository.git.attempt(['rev-parse', 'HEAD', '--branches'])).stdout]);
		if (now === seen) return;
		seen = now;
		[...(await closeIfMerged(db, repository)), ...(await passedOver(db, repository))].forEach(warn);
	};
}

/** For a dry run, which closes nothing. */
export function passOver(tracker: Tracker, env: NodeJS.ProcessEnv): Promise<string[]> {
	return ifGitWorks(tracker, env, passedOver);
}

/** Finds the tasks that have landed already, so that no agent takes them. Gives a sentence for each. */
async function passedOver(db: Database, repository: Repository): Promise<string[]> {
	await findCommits(db, repository, soughtWork(db));
	return foundCommits(db).flatMap(({ task_id, key, commit }) => {
		const { status, epic_id } = getTask(db, task_id);
		const ways = `Close it with \`fuel accept-plan ${epic_id}\`, or run it again after \`fuel reopen ${task_id}\`.`;
		return status === 'open' ? `Skipping ${task_id} (${key}): commit ${shortHash(commit)} already did it. ${ways}` : [];
	});
}

/** For accepting: closes what has landed of these epics or of all, unverified. Gives sentences for the user. */
export function acceptLanded(
	tracker: Tracker,
	env: NodeJS.ProcessEnv,
	epicIds: readonly string[] | undefined,
): Promise<string[]> {
	return ifGitWorks(tracker, env, (db, repository) =>
		closeLanded(db, repository, (id) => epicIds?.includes(id ?? '') ?? true),
	);
}

/** Without git there is nothing to find, which is no reason for the command to fail. */
async function ifGitWorks(tracker: Tracker, env: NodeJS.ProcessEnv, look: typeof passedOver): Promise<string[]> {
	if (tracker.project.gitRoot === undefined) return [];
	return inRepository(tracker, env, look).catch((error: unknown) => {
		if (!isGitError(error)) throw error;
		return [`Fuel could not look for tasks that have landed already. ${errorMessage(error)}`];
	});
}

async function closeLanded(
	db: Database,
	repository: Repository,
	isMeant: (epicId: string | null) => boolean,
): Promise<string[]> {
	const messages = [...(await removeOldSetup(db, repository)), ...(await closeIfMerged(db, repository))];
	await findCommits(db, repository, soughtWork(db, { withTicked: true }));
	const closed = db.change(() => {
		const found = foundCommits(db).filter(({ task_id }) => isMeant(getTask(db, task_id).epic_id));
		for (const { task_id, key, commit } of found) {
			const { epic_id, plan_key } = getTask(db, task_id);
			const epicId = epic_id ?? '';
			if (key !== plan_key) setCriteriaMet(db, epicId, [key], true);
			if (key === plan_key || criteriaOf(db, epicId).every(({ met }) => met))
				writeStatus(db, task_id, 'done', { commit, reason: 'found in the history' });
		}
		writeFoundCommits(
			db,
			foundCommits(db).filter(({ task_id }) => !isMeant(getTask(db, task_id).epic_id)),
		);
		return found;
	});
	const epicIds = new Set(closed.map(({ task_id }) => getTask(db, task_id).epic_id));
	for (const epicId of epicIds) messages.push(...[(await tickWorkingPlan(db, repository, epicId)) ?? []].flat());
	const ownerOf = (taskId: string): string => (epicIds.size > 1 ? `${getTask(db, taskId).epic_id}/` : '');
	const names = closed.map(({ task_id, key, commit }) => `${ownerOf(task_id)}${key} (${shortHash(commit)})`);
	const outcome = `Landed already, and closed: ${listSome(names)}. Run \`fuel verify\` to count that as verified here.`;
	return closed.length > 0 ? [...messages, outcome] : messages;
}

/** A tick with no commit is drift, which changes nothing that runs. */
export function tickWarning(db: Database, { id, epic_id, plan_key }: Task): string | undefined {
	if (epic_id === null) return undefined;
	const file = findEpicPlan(db.project, { id: epic_id, planFile: getEpic(db, epic_id).plan_file });
	if (!file?.plan.tasks.some(({ key, done }) => done && key === plan_key)) return undefined;
	return `${plan_key} is ticked in its plan, but no commit of it was found, so ${id} runs. If it is done, press Ctrl+C and run \`fuel accept-plan ${epic_id}\`.`;
}

async function findCommits(db: Database, repository: Repository, sought: readonly Sought[]): Promise<void> {
	const ids = new Set(sought.map(({ epic_id }) => epic_id));
	const epics = listEpics(db).filter(({ id }) => ids.has(id));
	if (epics.length === 0 || !(await repository.git.commitOf('HEAD'))) return writeFoundCommits(db, []);
	// No task lands before its plan is written, and a long history is slow to search.
	const written = epics.map(({ id }) => Date.parse(/^\W*Created\W+(\S+)/im.exec(acceptedPlan(db, id))?.[1] ?? '') || 0);
	const since = Math.min(...written, Date.now()) - leewayMs;
	const branches = epics.flatMap(({ branch }) => (branch ? [`refs/heads/${branch}`, `--remotes=*/${branch}`] : []));
	const range = [
		...(since > 0 ? [`--since=${new Date(since).toISOString()}`] : []),
		'--ignore-missing',
		'HEAD',
		...branches,
	];
	const landings = await findLandings(repository, epics, range);
	const found = sought.flatMap(({ task_id, epic_id, key, reopened_at }) => {
		const landing = landings.get(`${epic_id}/${key}`);
		const isOverruled = !landing || (reopened_at !== null && landing.writtenAt <= Date.parse(reopened_at));
		// Its key may have gone to another task since it landed.
		if (isOverruled || (landing.isAlone && isOfAnotherTask(db, landing, task_id))) return [];
		const alias = landing.taskId;
		if (alias && alias !== task_id) db.change(() => addAlias(db, task_id, alias));
		return { task_id, key, commit: landing.hash };
	});
	return writeFoundCommits(db, found);
}
