// A branch's pull request on GitHub: its text, its review and its checks.
import * as z from 'zod';
import type { Remotes } from '../repository/remotes.ts';
import type { Git } from '../system/git.ts';
import { findProgram } from '../system/processes.ts';
import { addressOf, baseAddress, Gh } from './gh.ts';

const pullRequest = z.object({
	number: z.int(),
	node_id: z.string(),
	html_url: z.string(),
	body: z.string().nullable(),
	state: z.enum(['open', 'closed']),
	draft: z.boolean().default(false),
	merged_at: z.string().nullable(),
	/** Null while GitHub works it out, and absent from lists. */
	mergeable: z.boolean().nullish(),
	head: z.object({ sha: z.string() }),
	base: z.object({ ref: z.string() }),
});
/** A deleted account is null. */
export const author = z
	.object({ login: z.string() })
	.nullable()
	.transform((user) => user?.login ?? 'ghost');
const thread = z.object({
	isResolved: z.boolean(),
	path: z.string(),
	line: z.int().nullable(),
	comments: z.object({ nodes: z.array(z.object({ author, body: z.string() })) }),
});
const threadPage = z.object({
	data: z.object({
		node: z.object({
			reviewThreads: z.object({
				nodes: z.array(thread),
				pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
			}),
		}),
	}),
});
// Only GraphQL says whether a thread is resolved.
const threadQuery = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequest {
	reviewThreads(first: 100, after: $after) {
		nodes { isResolved path line comments(first: 100) { nodes { author { login } body } } }
		pageInfo { hasNextPage endCursor }
	} } } }`;
const review = z.object({ user: author, state: z.string(), body: z.string().nullable(), html_url: z.string() });
const checkRun = z.object({
	id: z.int(),
	name: z.string(),
	conclusion: z.string().nullable(),
	app: z.object({ slug: z.string().optional() }).nullable(),
	output: z.object({ title: z.string().nullable(), summary: z.string().nullable(), text: z.string().nullish() }),
});
const status = z.object({ context: z.string(), state: z.string(), description: z.string().nullable() });
const checkStates: Record<string, Check['state']> = {
	pending: 'pending',
	success: 'passed',
	neutral: 'passed',
	skipped: 'passed',
	failure: 'failed',
	error: 'failed',
	timed_out: 'failed',
};

export type PullRequest = z.output<typeof pullRequest>;

export interface ReviewThread {
	path: string;
	line: number | null;
	comments: { author: string; body: string }[];
}

export interface Review {
	author: string;
	body: string;
	url: string;
}

export interface Check {
	name: string;
	/** One that is `held` was cancelled, or waits for a person. */
	state: 'pending' | 'passed' | 'failed' | 'held';
	/** What it reported. */
	summary: string;
	/** Set for a job of GitHub Actions, which has a log. */
	job?: number;
}

export class GitHub {
	private readonly gh: Gh;
	private readonly pulls: string;
	/** The account that branches are pushed to, which in a fork is not the repository's. */
	private readonly pusher: string | undefined;

	private constructor(gh: Gh, pusher: string | undefined) {
		this.gh = gh;
		this.pulls = `${gh.repository}/pulls`;
		this.pusher = pusher;
	}

	/** Undefined without `gh`. */
	static async find(git: Git, { push, base }: Remotes, env: NodeJS.ProcessEnv): Promise<GitHub | undefined> {
		const program = findProgram('gh', env);
		if (program === undefined) return undefined;
		const [address, pushed] = await Promise.all([baseAddress(git, base, env), addressOf(git, push, env)]);
		return new GitHub(new Gh(program, address, git.cwd, env), (pushed ?? address)?.owner);
	}

	/** Newest first, the closed and merged ones too. */
	pullsOf(branch: string): Promise<PullRequest[]> {
		const query = `state=all&head=${this.pusher ?? '{owner}'}:${encodeURIComponent(branch)}`;
		return this.gh.call(z.array(pullRequest), 'GET', `${this.pulls}?${query}`);
	}

	async openFor(branch: string): Promise<PullRequest | undefined> {
		return (await this.pullsOf(branch)).find(({ state }) => state === 'open');
	}

	read(number: number): Promise<PullRequest> {
		return this.gh.call(pullRequest, 'GET', `${this.pulls}/${number}`);
	}

	create(branch: string, fields: { base: string; title: string; body: string; draft: boolean }): Promise<PullRequest> {
		const head = this.pusher ? `${this.pusher}:${branch}` : branch;
		return this.gh.call(pullRequest, 'POST', this.pulls, { ...fields, head });
	}

	update({ number }: PullRequest, fields: { body?: string; base?: string }): Promise<PullRequest> {
		return this.gh.call(pullRequest, 'PATCH', `${this.pulls}/${number}`, fields);
	}

	async setDraft({ node_id }: PullRequest, isDraft: boolean): Promise<void> {
		const change = isDraft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
		const query = `mutation($id: ID!) { ${change}(input: {pullRequestId: $id}) { clientMutationId } }`;
		await this.gh.call(z.object({}), 'POST', 'graphql', { query, variables: { id: node_id } });
	}

	async openThreads(pull: PullRequest, after: string | null = null): Promise<ReviewThread[]> {
		const request = { query: threadQuery, variables: { id: pull.node_id, after } };
		const { nodes, pageInfo } = (await this.gh.call(threadPage, 'POST', 'graphql', request)).data.node.reviewThreads;
		const open = nodes
			.filter(({ isResolved }) => !isResolved)
			.map(({ path, line, comments }) => ({ path, line, comments: comments.nodes }));
		return pageInfo.hasNextPage ? [...open, ...(await this.openThreads(pull, pageInfo.endCursor))] : open;
	}

	/** What reviewers wrote about the whole change, unless they have approved it since. */
	async openReviews({ number }: PullRequest): Promise<Review[]> {
		const all = await this.gh.list(z.array(review), `${this.pulls}/${number}/reviews`);
		const approvedAt = (user: string): number =>
			all.findLastIndex((other) => other.user === user && other.state === 'APPROVED');
		return all.flatMap(({ user, state, body, html_url }, index) =>
			body?.trim() && ['COMMENTED', 'CHANGES_REQUESTED'].includes(state) && index > approvedAt(user)
				? { author: user, body, url: html_url }
				: [],
		);
	}

	async checksOf(commit: string): Promise<Check[]> {
		const path = `${this.gh.repository}/commits/${commit}`;
		const runPage = z.object({ check_runs: z.array(checkRun) }).transform((page) => page.check_runs);
		const statusPage = z.object({ statuses: z.array(status) }).transform((page) => page.statuses);
		const [runs, statuses] = await Promise.all([
			this.gh.list(runPage, `${path}/check-runs`),
			this.gh.list(statusPage, `${path}/status`),
		]);
		return [
			...runs.map(({ id, name, conclusion, app, output }) => ({
				name,
				state: checkStates[conclusion ?? 'pending'] ?? 'held',
				summary: [output.title, output.summary, output.text].filter(Boolean).join('\n'),
				job: app?.slug === 'github-actions' ? id : undefined,
			})),
			...statuses.map(({ context, state, description }) => ({
				name: context,
				state: checkStates[state] ?? 'held',
				summary: description ?? '',
			})),
		];
	}

	logOf({ job, summary }: Check): Promise<string> {
		return job === undefined
			? Promise.resolve(summary)
			: this.gh.text(`${this.gh.repository}/actions/jobs/${job}/logs`);
	}
}
