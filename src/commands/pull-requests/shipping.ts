// The two halves of `fuel pr`, which --watch repeats: check and describe, then push and publish.
import { planTree } from '../../repository/plan-commit.ts';
import { Runner } from '../../run/runner.ts';
import { destinationOf, requireBase, requireRemotes } from '../../ship/destination.ts';
import { GitHub, type PullRequest } from '../../ship/github.ts';
import { openOrUpdate, type Proposal, propose } from '../../ship/pull-request.ts';
import { push, type PushOptions } from '../../ship/push.ts';
import { withoutMarks, withParts } from '../../ship/template.ts';
import { errorMessage, FuelError } from '../../system/errors.ts';
import { note, print, printJson } from '../../terminal/output.ts';
import { cleanLine } from '../../terminal/text.ts';
import type { Database } from '../../tracker/db/database.ts';
import { writeBranch } from '../../tracker/work/epic-branch.ts';
import { getEpic } from '../../tracker/work/epics.ts';

/** What one `fuel pr` works with. */
export interface Shipping extends PushOptions {
	db: Database;
	epicId: string;
	base: string | undefined;
	json: boolean;
}

export interface Published {
	github: GitHub;
	pull: PullRequest;
}

export async function prepare(shipping: Shipping, isDryRun: boolean): Promise<Proposal> {
	const { db, repository, epicId, base } = shipping;
	const epic = getEpic(db, epicId);
	const destination = await destinationOf(db, repository, epic, { base, env: shipping.env });
	if (!isDryRun) {
		requireRemotes(destination);
		requireBase(db, destination);
		if (base !== undefined && epic.branch !== null) writeBranch(db, epicId, { base });
		const runner = new Runner({ cwd: db.project.root, env: shipping.env });
		runner.subscribe((event) => event.type === 'warning' && note(cleanLine(event.message)));
		await runner.upkeep('pr', ({ commitPlan }) => commitPlan(epicId, destination.branch, true));
	}
	const tip = await repository.git.run(['rev-parse', `refs/heads/${destination.branch}`]);
	const tree = isDryRun ? (await planTree(db, repository, epicId, destination.branch))?.tree : undefined;
	// It stands for the plan's commit, and is on no branch.
	const commit =
		tree &&
		(await repository.git.run(['commit-tree', '--no-gpg-sign', '-p', tip, '-m', 'Record the plan (dry run)', tree]));
	return propose(db, epic, destination, commit ?? tip, shipping);
}

/** Without `gh` it only pushes, and the pull request is the user's to open. */
export async function publish(shipping: Shipping, proposal: Proposal): Promise<Published | undefined> {
	const { db, repository, env, json } = shipping;
	const { branch, commit } = proposal;
	const remotes = requireRemotes(proposal);
	await push(db, shipping.epicId, { remote: remotes.push, branch, commit }, shipping);
	const facts = { ...factsOf(shipping, proposal), pushed: true };
	const github = await GitHub.find(repository.git, remotes, env);
	if (!github) {
		const pushed = cleanLine(`Pushed ${branch} to ${remotes.push.name}.`);
		if (json) printJson({ ...facts, url: null, created: false });
		else note([pushed, 'Open its pull request with the text above, or install `gh` and run this again.']);
		return undefined;
	}
	const { pull, created } = await openOrUpdate(db, github, proposal, shipping.base !== undefined).catch(
		(cause: unknown) => {
			throw new FuelError('gh', `${branch} was pushed, but ${errorMessage(cause)}`, {
				hint: 'See `gh auth status` and run this again, or open the pull request yourself.',
				cause,
			});
		},
	);
	if (json) printJson({ ...facts, url: pull.html_url, created });
	else print(`${created ? 'Opened' : 'Updated'} ${cleanLine(pull.html_url)}${pull.draft ? ', a draft' : ''}`);
	return { github, pull };
}

export function bodyOf({ form, parts }: Proposal): string {
	return withoutMarks(withParts(form, parts));
}

export function factsOf({ epicId }: Shipping, proposal: Proposal): object {
	const { title, branch, base, remotes, commit, commits, checks, faults } = proposal;
	const [body, remote, draft] = [bodyOf(proposal), remotes?.push.name ?? null, faults.length > 0];
	return { epic_id: epicId, title, body, branch, base, remote, commit, commits, checks, faults, draft };
}
