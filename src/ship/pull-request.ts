// An epic's pull request: what it would be, opening it, and reading its review.
import { prompt } from '../project/prompts.ts';
import { errorMessage, FuelError } from '../system/errors.ts';
import type { Git } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { latestRun } from '../tracker/runs/rows.ts';
import { branchOf, landedCommits } from '../tracker/work/epic-branch.ts';
import { acceptedPlan, type Epic } from '../tracker/work/epics.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import { renamedTo } from '../repository/history/contained.ts';
import { currentBranch, type Repository } from '../repository/repository.ts';
import { log } from '../repository/epic-diff.ts';
import { describeEpic, withDescription } from './description.ts';
import { GitHub, type ReviewThread } from './github.ts';
import { branchesOf, fetchBranch, type RemoteBranches, type Remotes, remotesOf } from '../repository/remotes.ts';
import { push } from './remote.ts';
import { reportOn } from '../run/epic-report.ts';

type Remote = Remotes & RemoteBranches & { name: string };

export interface Proposal {
	title: string;
	body: string;
	branch: string;
	base: string;
	remote: Remote | undefined;
	/** All that the branch has beyond its base, oldest first. */
	commits: { commit: string; subject: string; of_epic: boolean }[];
}

/** Changes nothing, here or there. */
export async function propose(db: Database, repository: Repository, epic: Epic, askedBase?: string): Promise<Proposal> {
	const { git } = repository;
	const branch = await branchWithWork(db, repository, epic);
	const found = await remotesOf(git, branch);
	const remote = found && { ...found, name: found.push.name, ...(await branchesOf(git, found.base)) };
	const started = branchOf(db, epic.id).base;
	const inherited = started && started !== branch && (remote?.branches.includes(started) ?? true) ? started : undefined;
	const base = askedBase ?? inherited ?? remote?.defaultBranch ?? 'main';
	if (branch === remote?.defaultBranch || branch === base) {
		const role = branch === askedBase ? 'the base' : 'the default branch';
		throw new FuelError(
			'default_branch',
			`${epic.id} landed on ${branch}, which is ${role}, and Fuel does not push that.`,
			{
				hint: 'Give the next epic a branch of its own: a `Branch:` line in its plan, or `fuel consume --branch NAME`.',
			},
		);
	}
	const report = await reportOn(db, git, epic.id);
	const own = new Set(report.commits.map(({ subject }) => subject));
	const commits = await log(git, ['--reverse', `refs/heads/${branch}`, ...(await without(git, remote, base))]);
	if (commits.length === 0)
		throw new FuelError('no_change', `${branch} has no commit that ${base} lacks.`, {
			hint: `See \`fuel show ${epic.id}\`.`,
		});
	return {
		title: epic.title,
		body:
			describeEpic(acceptedPlan(db, epic.id), listTasks(db, { epicId: epic.id }), report) +
			(epic.issue ? `\n\nCloses ${epic.issue}` : ''),
		branch,
		base,
		remote,
		// By subject, which a rebase keeps.
		commits: commits.map(({ commit, subject }) => ({ commit, subject, of_epic: own.has(subject) })),
	};
}

/** Throws unless it is known that the push goes to no default branch, and that the base is there. */
export function requireRemote({ remote, branch, base }: Proposal): Remote {
	if (!remote) throw noRemote(branch);
	if (remote.defaultBranch === undefined) {
		throw new FuelError('no_remote', `The default branch of ${remote.name} could not be told, so nothing was pushed.`, {
			hint: `See that \`git fetch ${remote.name}\` works, and run \`git remote set-head ${remote.name} --auto\`.`,
		});
	}
	if (remote.branches.includes(base)) return remote;
	throw new FuelError('no_remote', `${remote.name} has no branch ${base}.`, { hint: 'Name the base with --base.' });
}

/** Pushes the branch. Without `gh` there is no address, and the pull request is the user's to open. */
export async function publish(
	git: Git,
	proposal: Proposal,
	env: NodeJS.ProcessEnv,
): Promise<{ url: string | null; created: boolean }> {
	const { title, body, branch, base } = proposal;
	const remote = requireRemote(proposal);
	await push(git, remote.name, branch, env);
	const github = await GitHub.find(git, remote, env);
	if (!github) return { url: null, created: false };
	try {
		const open = await github.openFor(branch);
		const whole = withDescription(open?.body ?? '', body);
		const pull = await (open
			? github.update(open, { body: whole })
			: github.create(branch, { base, title, body: whole, draft: false }));
		return { url: pull.html_url, created: !open };
	} catch (cause) {
		throw new FuelError('gh', `${branch} was pushed, but ${errorMessage(cause)}`, {
			hint: 'See `gh auth status` and run this again, or open the pull request yourself.',
			cause,
		});
	}
}

/** The unresolved threads of the epic's open pull request. */
export async function readReview(
	db: Database,
	repository: Repository,
	epic: Epic,
	env: NodeJS.ProcessEnv,
): Promise<{ number: number; threads: ReviewThread[] }> {
	const branch = await branchWithWork(db, repository, epic);
	const remote = await remotesOf(repository.git, branch);
	if (!remote) throw noRemote(branch);
	const github = await GitHub.find(repository.git, remote, env);
	if (!github) {
		throw new FuelError('no_gh', 'Reading a pull request needs `gh`, which was not found on PATH.', {
			hint: `Install it, or give the comment yourself: \`fuel fix ${epic.id} TEXT\`.`,
		});
	}
	const pull = await github.openFor(branch);
	if (pull) return { number: pull.number, threads: await github.openThreads(pull) };
	throw new FuelError('not_found', `${branch} has no open pull request.`, {
		hint: `Open one with \`fuel pr ${epic.id}\`.`,
	});
}

/** The text of the task that answers a review. Its first line is the title. */
export function reviewTask(number: number, threads: readonly ReviewThread[]): string {
	const quoted = threads.map(({ path, line, comments }) =>
		[
			line === null ? path : `${path}, line ${line}`,
			...comments.map(({ author, body }) => `${author} wrote:\n${body.trim()}`),
		]
			.join('\n\n')
			.split(/\r\n?|\n/)
			.map((text) => `> ${text}`.trimEnd())
			.join('\n'),
	);
	return prompt('run/epic#review', { number, comments: quoted.join('\n\n') });
}

async function branchWithWork(db: Database, repository: Repository, { id, branch }: Epic): Promise<string> {
	const last = landedCommits(db, id).at(-1);
	const name = branch ?? (last && latestRun(db, last.task_id)?.target) ?? (await currentBranch(repository));
	const found = (await repository.git.branch(name)) ? name : await renamedTo(repository, name);
	if (found) return found;
	throw new FuelError('no_change', `There is no branch ${name} here.`, {
		hint: `\`fuel consume --epic ${id}\` makes it, and lands the work.`,
	});
}

// The remote's base comes first: commits that only the local one has are pushed with the branch.
async function without(git: Git, remote: Remote | undefined, base: string): Promise<string[]> {
	const commit = (remote && (await fetchBranch(git, remote.base, base))) ?? (await git.commitOf(`refs/heads/${base}`));
	return commit ? [`^${commit}`] : [];
}

function noRemote(branch: string): FuelError {
	return new FuelError('no_remote', `There is no remote to which ${branch} is pushed.`, {
		hint: 'Add one with `git remote add origin URL`, or choose one with `git config remote.pushDefault NAME`.',
	});
}
