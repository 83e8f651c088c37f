// Pull requests, through the user's own `gh`. Its `api` command works alike in old and new versions; `pr edit` does not.
import * as z from 'zod';
import { FuelError } from '../system/errors.ts';
import { findProgram, runProcess } from '../system/processes.ts';
import { oneLine } from '../system/words.ts';

const pulls = 'repos/{owner}/{repo}/pulls';
const pullRequest = z.object({
	number: z.int(),
	node_id: z.string(),
	html_url: z.string(),
	body: z.string().nullable(),
});
const thread = z.object({
	isResolved: z.boolean(),
	path: z.string(),
	line: z.int().nullable(),
	comments: z.object({
		nodes: z.array(z.object({ author: z.object({ login: z.string() }).nullable(), body: z.string() })),
	}),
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

export type PullRequest = z.output<typeof pullRequest>;

export interface ReviewThread {
	path: string;
	line: number | null;
	comments: { author: string; body: string }[];
}

/** A branch, and the address that it is pushed to. */
export interface Head {
	branch: string;
	url: string;
}

export class GitHub {
	private readonly program: string;
	private readonly place: { cwd: string; env: NodeJS.ProcessEnv };

	private constructor(program: string, cwd: string, env: NodeJS.ProcessEnv) {
		this.program = program;
		this.place = { cwd, env: { ...env, NO_COLOR: '1', CLICOLOR_FORCE: '0', GH_FORCE_TTY: undefined } };
	}

	/** Undefined without `gh`. */
	static find(cwd: string, env: NodeJS.ProcessEnv): GitHub | undefined {
		const program = findProgram('gh', env);
		return program === undefined ? undefined : new GitHub(program, cwd, env);
	}

	async openFor({ branch, url }: Head): Promise<PullRequest | undefined> {
		const query = `state=open&head=${ownerOf(url) ?? '{owner}'}:${encodeURIComponent(branch)}`;
		return (await this.call(z.array(pullRequest), 'GET', `${pulls}?${query}`))[0];
	}

	create({ branch, url }: Head, fields: { base: string; title: string; body: string }): Promise<PullRequest> {
		return this.call(pullRequest, 'POST', pulls, { ...fields, head: [ownerOf(url) ?? [], branch].flat().join(':') });
	}

	describe({ number }: PullRequest, body: string): Promise<PullRequest> {
		return this.call(pullRequest, 'PATCH', `${pulls}/${number}`, { body });
	}

	async openThreads(pull: PullRequest, after: string | null = null): Promise<ReviewThread[]> {
		const request = { query: threadQuery, variables: { id: pull.node_id, after } };
		const { nodes, pageInfo } = (await this.call(threadPage, 'POST', 'graphql', request)).data.node.reviewThreads;
		const open = nodes
			.filter(({ isResolved }) => !isResolved)
			.map(({ path, line, comments }) => ({
				path,
				line,
				comments: comments.nodes.map(({ author, body }) => ({ author: author?.login ?? 'ghost', body })),
			}));
		return pageInfo.hasNextPage ? [...open, ...(await this.openThreads(pull, pageInfo.endCursor))] : open;
	}

	private async call<Answer>(schema: z.ZodType<Answer>, method: string, path: string, body?: object): Promise<Answer> {
		const args = ['api', '--method', method, path, ...(body ? ['--input', '-'] : [])];
		const options = { ...this.place, input: JSON.stringify(body), timeoutMs: 120_000 };
		const { exitCode, stdout, stderr, timedOut } = await runProcess(this.program, args, options);
		const answer = exitCode === 0 ? schema.safeParse(JSON.parse(stdout)) : undefined;
		if (answer?.success) return answer.data;
		const cause = timedOut ? 'no answer came in two minutes' : oneLine(`${stderr} ${stdout}`).slice(0, 600);
		throw new FuelError('gh', `gh failed: ${cause}`, { hint: 'See `gh auth status`, and run the command again.' });
	}
}

/** The account in an address such as git@github.com:acme/app.git, which differs from the repository's in a fork. */
function ownerOf(url: string): string | undefined {
	return /^(?:(?:https?|ssh|git):\/\/[^/]+\/|[^/]{2,}:)([\w.-]+)\/[^/]+\/?$/.exec(url)?.[1];
}
