// Finds an epic's plan on the branch that a teammate has pushed, by the epic's id alone.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isBranchName } from '../plan/branch.ts';
import { isCrossEpic } from '../plan/model.ts';
import { findEpicPlan, type PlanFile, planFileOf } from '../plan/store.ts';
import { advanceTarget } from '../repository/fast-forward.ts';
import { readLog } from '../repository/history/log.ts';
import { wasAccepted } from '../repository/plan-commit.ts';
import { inRepository, plansFolder, type Repository } from '../repository/repository.ts';
import { inScratch } from '../repository/scratch.ts';
import { readBranchLine } from '../repository/upkeep.ts';
import { decodeText } from '../system/encoding.ts';
import { isGitError, literalPath, plainFetch } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { currentPlan, withoutReopened } from '../tracker/plans/progress.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { type EpicBranch, landedCommits } from '../tracker/work/epic-branch.ts';
import { lookUpEpic } from '../tracker/work/epics.ts';

export interface PushedPlan {
	epicId: string;
	file: PlanFile;
	/** The branch's latest commit. */
	tip?: string;
	branch: Pick<EpicBranch, 'name' | 'base' | 'old_copy'>;
}

/** That plan, after those that it waits for and this database lacks. None if the checkout's own file is the one that is meant. */
export function findPushedPlans(tracker: Tracker, env: NodeJS.ProcessEnv, epicId: string): Promise<PushedPlan[]> {
	return inRepository(tracker, env, async (db, repository) => {
		const plans: PushedPlan[] = [];
		const wanted = new Set([epicId]);
		for (const id of wanted) {
			const plan = await findPushed(db, repository, id, id === epicId);
			if (plan) plans.unshift(plan);
			const others = plan?.file.plan.tasks.flatMap(({ after }) => after.filter(isCrossEpic)) ?? [];
			for (const [other = ''] of others.map((reference) => reference.split('/')))
				if (!lookUpEpic(db, other)) wanted.add(other);
			const own = !plan && id !== epicId && findEpicPlan(db.project, { id, planFile: id });
			if (own) plans.unshift({ epicId: id, file: own, branch: { name: null, base: null, old_copy: null } });
		}
		return plans;
	}).catch((error: unknown) => {
		// A plan that is here can be accepted without git.
		if (isGitError(error) && tracker.use((db) => lookUpEpic(db, epicId))) return [];
		throw error;
	});
}

/** Makes the local branches, or moves them forward. Gives sentences for the user. */
export function followPushed(
	tracker: Tracker,
	env: NodeJS.ProcessEnv,
	plans: readonly PushedPlan[],
): Promise<string[]> {
	return inRepository(tracker, env, async (db, { git }) => {
		const messages: string[] = [];
		for (const { epicId, tip, branch } of plans) {
			const { name } = branch;
			if (!tip || !name) continue;
			const own = await git.branch(name);
			if (!own) await git.run(['branch', '--no-track', name, tip]);
			const isApart =
				own &&
				!(await git.isAncestor(tip, own.commit)) &&
				(await advanceTarget(db, git, { branch: name, base: own.commit, commit: tip }));
			const advice = isApart ? ` Your own lacks some of its commits: run \`fuel sync ${epicId}\`.` : '';
			messages.push(`The plan of ${epicId} was read from the branch ${name}.${advice}`);
		}
		return messages;
	});
}

async function findPushed(
	db: Database,
	repository: Repository,
	epicId: string,
	fetches: boolean,
): Promise<PushedPlan | undefined> {
	const { git } = repository;
	const epic = lookUpEpic(db, epicId);
	if (epic?.branch === null && landedCommits(db, epicId).length > 0) return undefined;
	const own = findEpicPlan(db.project, { id: epicId, planFile: epic?.plan_file ?? epicId });
	const ownPath = own ? ['--', literalPath(own.path)] : [];
	if (own && (await git.run(['--no-optional-locks', 'status', '--porcelain', '-unormal', '--ignored', ...ownPath])))
		return undefined;
	if (fetches) await git.attempt([...plainFetch, '--all']);

	const unmerged = ['--date-order', '--ignore-missing', '--branches', '--remotes', '--not', 'HEAD'];
	for (const { hash, message } of await readLog(git, ['--fixed-strings', `--grep=${epicId} lands on `, ...unmerged])) {
		const { name = '', base = '' } = readBranchLine(epicId, message) ?? {};
		if (!isBranchName(name) || (base !== '' && !isBranchName(base))) continue;
		const refs = [
			'--sort=-committerdate',
			'--count=1',
			'--format=%(objectname)',
			`refs/heads/${name}`,
			`refs/remotes/*/${name}`,
		];
		const tip = await git.run(['for-each-ref', `--contains=${hash}`, ...refs]);
		if (!tip) continue;
		// The checkout has a later version, as after the merge.
		if (own && (await git.run(['rev-list', '-1', `${tip}..HEAD`, ...ownPath]))) return undefined;
		const changed = ['diff-tree', '-r', '-z', '--no-commit-id', '--name-only', '--diff-filter=AM', hash];
		const [path] = await git.fields([...changed, '--', literalPath(plansFolder(repository))]);
		const text = path && (await readPlanAt(repository, tip, path));
		if (!path || !text) continue;
		const newest =
			epic && (wasAccepted(db, epicId, text) ? currentPlan(db, epicId, text) : withoutReopened(db, epicId, text));
		const file = planFileOf(own?.path ?? join(git.cwd, path), Buffer.from(newest ?? text), name);
		if (file.plan.id === epicId) return { epicId, file, tip, branch: { name, base, old_copy: own?.text ?? '' } };
	}
	return undefined;
}

async function readPlanAt(repository: Repository, commit: string, path: string): Promise<string | undefined> {
	const isFile = (await repository.git.run(['ls-tree', commit, '--', literalPath(path)])).startsWith('100');
	if (!isFile) return undefined;
	return inScratch(repository, commit, async (git) => {
		await git.run(['checkout-index', '--', path]);
		return decodeText(readFileSync(join(git.cwd, path)));
	});
}
