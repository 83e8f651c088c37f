// The issue that a plan starts from. Anyone may have written it, so it is information and never the user's word.
import * as z from 'zod';
import type { Project } from '../project/project.ts';
import { prompt } from '../project/prompts.ts';
import { remotesOf } from '../repository/remotes.ts';
import { FuelError, usageError } from '../system/errors.ts';
import { Git } from '../system/git.ts';
import { clip } from '../system/words.ts';
import { baseAddress, Gh, requireGh } from './gh.ts';
import { author } from './github.ts';

export interface IssueRequest {
	/** For the session's `issue`. */
	url: string;
	title: string;
	/** A first message for a user who typed none. */
	text: string;
	/** Goes before the first message. */
	preamble: string;
	/** Its title, labels and posts. */
	content: string;
}

const post = z.object({ user: author, body: z.string().nullable() });
const issue = post.extend({
	title: z.string(),
	html_url: z.string(),
	labels: z.array(z.object({ name: z.string() })),
	pull_request: z.unknown().optional(),
});
const issueUrl = /^https?:\/\/(\w[\w.-]*)\/([\w.-]+)\/([\w.-]+)\/(?:issues|pull)\/(\d+)(?:[/?#].*)?$/;
const limits = { post: 20_000, all: 60_000 };

/** `reference` is a number or an address, as the user typed it. */
export async function readIssue({ root }: Project, reference: string, env: NodeJS.ProcessEnv): Promise<IssueRequest> {
	const [, host, owner, name, number = /^#?(\d+)$/.exec(reference.trim())?.[1]] = issueUrl.exec(reference.trim()) ?? [];
	if (!number) throw usageError(`--issue takes an issue's number or address, not "${reference}".`);
	const program = requireGh(env, 'Reading an issue', 'save its text in a file and use `fuel plan --from FILE`');
	const git = new Git(root, { env });
	const address =
		host && owner && name ? { host, owner, name } : await baseAddress(git, (await remotesOf(git, ''))?.base, env);
	const gh = new Gh(program, address, root, env);
	const path = `${gh.repository}/issues/${number}`;
	const found = await gh.call(issue, 'GET', path);
	const { title, html_url: url } = found;
	if (found.pull_request) {
		throw new FuelError('not_found', `${url} is a pull request, not an issue.`, {
			hint: "To answer the review of an epic's pull request, run `fuel fix EPIC --from-pr`.",
		});
	}
	const posts = [found, ...(await gh.list(z.array(post), `${path}/comments`))].map(
		({ user, body }) => `<post by="${user}">\n${clip(visible(body ?? ''), limits.post)}\n</post>`,
	);
	const heading = visible(`Title: ${title}\nLabels: ${found.labels.map((label) => label.name).join(', ') || 'none'}`);
	const text = clip([heading, ...posts].join('\n'), limits.all);
	return {
		url,
		title,
		text: prompt('planner-notes#from', { name: url }),
		preamble: prompt('planner-notes#issue', { text }),
		content: text,
	};
}

// The user who read the page saw no HTML comment. And no post may pass for Fuel's words or the user's.
function visible(text: string): string {
	return text
		.replace(/\r\n?/g, '\n')
		.replace(/<!--[^]*?-->/g, '')
		.replace(/<(?=\s*\/?\s*(?:fuel|issue|post|user|document|system)\b)/gi, '&lt;')
		.trim();
}
