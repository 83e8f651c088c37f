// An epic's pull request: what it would say of one commit, and opening or updating it.
import { isRetired } from '../plan/model.ts';
import type { TrialOptions } from '../proof/trial.ts';
import { remotesOf } from '../repository/remotes.ts';
import type { Repository } from '../repository/repository.ts';
import { reportOn } from '../run/epic-report.ts';
import { FuelError } from '../system/errors.ts';
import type { Database } from '../tracker/db/database.ts';
import { acceptedPlan, allCriteriaOf, type Epic, listEpics } from '../tracker/work/epics.ts';
import { isUndone } from '../tracker/work/statuses.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import { audit, type BranchCommit, branchCommits, type CheckResult, faultsOf } from './audit.ts';
import { newDependencies } from './dependencies.ts';
import { describeEpic, titleOf } from './description.ts';
import { branchWithWork, type Destination, noRemote } from './destination.ts';
import { requireGh } from './gh.ts';
import { GitHub, type PullRequest } from './github.ts';
import { isFuelsDraft, type Part, readTemplate, withParts, withPlaces } from './template.ts';

export interface Proposal extends Destination {
	/** What was checked and described, and so what is pushed. */
	commit: string;
	title: string;
	parts: Part[];
	/** The repository's template, with places for the parts. */
	form: string;
	commits: BranchCommit[];
	/** How many of them are there only because the base is not pushed. */
	unpushed: number;
	checks: CheckResult[];
	/** Why it is a draft. */
	faults: string[];
}

/** Runs the epic's checks on the commit, and changes nothing. */
export async function propose(
	db: Database,
	epic: Epic,
	destination: Destination,
	commit: string,
	options: TrialOptions,
): Promise<Proposal> {
	const { repository } = options;
	const { git } = repository;
	const { branch, base, baseCommit, absorbed } = destination;
	const known = [baseCommit ?? [], absorbed].flat().map((one) => `^${one}`);
	const commits = await branchCommits(db, repository, epic.id, [commit, ...known]);
	if (commits.length === 0)
		throw new FuelError('no_change', `${branch} has no commit that ${base} lacks.`, {
			hint: `See \`fuel show ${epic.id}\`.`,
		});
	const found = await audit(db, epic, { commit, commits }, options);
	const parts = describeEpic({
		...found,
		plan: acceptedPlan(db, epic.id),
		issue: epic.issue,
		undone: listTasks(db, { epicId: epic.id }).filter(isUndone),
		retired: allCriteriaOf(db, epic.id).filter(isRetired),
		missing: (await reportOn(db, git, epic.id)).missing,
		dependencies: baseCommit ? await newDependencies(git, baseCommit, commit) : [],
	});
	const form = withPlaces(await readTemplate(git, baseCommit ?? commit), parts);
	const title = titleOf(epic.title);
	const localBase = await git.commitOf(`refs/heads/${base}`);
	const ofBase = localBase && baseCommit ? await git.run(['rev-list', localBase, ...known, '--']) : '';
	const unpushed = commits.filter((one) => !one.of_epic && ofBase.includes(one.commit)).length;
	return {
		...destination,
		commit,
		title,
		parts,
		form,
		commits,
		unpushed,
		checks: found.results,
		faults: faultsOf(found),
	};
}

/** For a branch that is pushed. `isBaseNamed` says that the user has just chosen the base. */
export async function openOrUpdate(
	db: Database,
	github: GitHub,
	{ branch, base, title, parts, form, faults }: Proposal,
	isBaseNamed: boolean,
): Promise<{ pull: PullRequest; created: boolean }> {
	const open = await github.openFor(branch);
	const hasFaults = faults.length > 0;
	if (!open) {
		const body = withParts(form, parts, { isDraft: hasFaults });
		return { pull: await github.create(branch, { base, title, body, draft: hasFaults }), created: true };
	}
	const present = open.body ?? '';
	const mayChange = !open.draft || isFuelsDraft(present);
	if (mayChange && open.draft !== hasFaults) await github.setDraft(open, hasFaults);
	// A stacked pull request follows its epic to the next base. One that a person has moved stays.
	const moves = open.base.ref !== base && (isBaseNamed || listEpics(db).some((epic) => epic.branch === open.base.ref));
	const body = withParts(present, parts, { isDraft: mayChange && hasFaults });
	return { pull: await github.update(open, { body, ...(moves && { base }) }), created: false };
}

export async function findOpenPull(
	db: Database,
	repository: Repository,
	epic: Epic,
	env: NodeJS.ProcessEnv,
): Promise<{ github: GitHub; pull: PullRequest }> {
	requireGh(env, 'Reading a pull request', `say what to change yourself: \`fuel fix ${epic.id} TEXT\``);
	const branch = await branchWithWork(db, repository, epic);
	const remotes = await remotesOf(repository.git, branch);
	if (!remotes) throw noRemote(branch);
	const github = await GitHub.find(repository.git, remotes, env);
	const pull = await github?.openFor(branch);
	if (github && pull) return { github, pull };
	throw new FuelError('not_found', `${branch} has no open pull request.`, {
		hint: `Open one with \`fuel pr ${epic.id}\`.`,
	});
}
