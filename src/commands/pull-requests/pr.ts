import { loadConfig } from '../../project/config/load.ts';
import type { TrialOptions } from '../../proof/trial.ts';
import { keepPlanCopy } from '../../repository/plan-file.ts';
import { openRepository } from '../../repository/repository.ts';
import { destinationOf, requireBase, requireRemotes } from '../../ship/destination.ts';
import { GitHub, type PullRequest } from '../../ship/github.ts';
import { openOrUpdate, type Proposal, propose } from '../../ship/pull-request.ts';
import { push } from '../../ship/push.ts';
import { withoutMarks, withParts } from '../../ship/template.ts';
import { errorMessage, FuelError } from '../../system/errors.ts';
import { requireYes } from '../../terminal/confirm.ts';
import { note, print, printJson } from '../../terminal/output.ts';
import { proposalLines, pushLines } from '../../terminal/pull-request.ts';
import { dim } from '../../terminal/style.ts';
import { cleanLine } from '../../terminal/text.ts';
import type { Database } from '../../tracker/db/database.ts';
import { getEpic } from '../../tracker/work/epics.ts';
import { findEpic } from '../../tracker/work/ids.ts';
import { command } from '../cli/command.ts';
import { requireTrust } from '../setup/trust.ts';

/** What one `fuel pr` works with. */
export interface Shipping extends TrialOptions {
	db: Database;
	epicId: string;
	base: string | undefined;
	json: boolean;
}

export const pr = command({
	name: 'pr',
	summary: "Check and push an epic's branch, and open or update its pull request",
	details:
		"Fuel runs the epic's checks on the commit, writes the text with no model, and shows it before anything is pushed. Broken or unfinished work makes it a draft.",
	args: { epic: { complete: 'epic' } },
	options: {
		base: { value: 'BRANCH', help: "The branch to merge into (default: the one that the epic's was made from)" },
		yes: { short: 'y', help: 'Do not ask' },
		'dry-run': { help: 'Run the checks and print the text, but push nothing' },
	},
	examples: ['fuel pr e-3fa9c1', 'fuel pr e-3fa9c1 --dry-run'],
	writes: true,
	async run(invocation) {
		const { args, options, tracker, project, json } = invocation;
		const { env } = process;
		await requireTrust(project, { json });
		const repository = await openRepository(project, env);
		const db = tracker.open();
		try {
			const shipping: Shipping = {
				db,
				repository,
				config: loadConfig(project, env),
				env,
				json,
				epicId: findEpic(db, args.epic).id,
				base: options.base,
				signal: new AbortController().signal,
				onActivity: (text) => note(json ? [] : dim(cleanLine(text))),
			};
			const proposal = await prepare(shipping, options['dry-run']);
			if (!json) print(proposalLines(proposal.title, bodyOf(proposal)));
			if (!json) note(pushLines(proposal));
			if (options['dry-run'])
				return json ? printJson({ ...factsOf(shipping, proposal), pushed: false, url: null, created: false }) : 0;
			const remotes = requireRemotes(proposal);
			const where = remotes.base.name === remotes.push.name ? '' : ` to ${remotes.base.name}`;
			const question = `Push ${proposal.branch} to ${remotes.push.name}, for a pull request${where}?`;
			await requireYes(cleanLine(question), { yes: options.yes, json });
			await publish(shipping, proposal);
			return 0;
		} finally {
			db.close();
		}
	},
});

export async function prepare(shipping: Shipping, isDryRun: boolean): Promise<Proposal> {
	const { db, repository, epicId, base } = shipping;
	const epic = getEpic(db, epicId);
	const destination = await destinationOf(db, repository, epic, base);
	if (!isDryRun) {
		requireRemotes(destination);
		requireBase(destination);
		const unshared = await keepPlanCopy(db, repository, epicId);
		if (unshared) note(cleanLine(unshared));
	}
	const commit = await repository.git.run(['rev-parse', `refs/heads/${destination.branch}`]);
	return propose(db, epic, destination, commit, shipping);
}

/** Without `gh` it only pushes, and the pull request is the user's to open. */
export async function publish(
	shipping: Shipping,
	proposal: Proposal,
): Promise<{ github: GitHub; pull: PullRequest } | undefined> {
	const { db, repository, env, json } = shipping;
	const { branch, commit } = proposal;
	const remotes = requireRemotes(proposal);
	await push({ remote: remotes.push, branch, commit }, shipping);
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

function bodyOf({ form, parts }: Proposal): string {
	return withoutMarks(withParts(form, parts));
}

function factsOf({ epicId }: Shipping, proposal: Proposal): object {
	const { title, branch, base, remotes, commit, commits, checks, faults } = proposal;
	const [body, remote, draft] = [bodyOf(proposal), remotes?.push.name ?? null, faults.length > 0];
	return { epic_id: epicId, title, body, branch, base, remote, commit, commits, checks, faults, draft };
}
