// What a pull request's checks and reviewers say, as the text of a task.
import { stripVTControlCharacters } from 'node:util';
import { prompt } from '../project/prompts.ts';
import { errorMessage } from '../system/errors.ts';
import { excerpt } from '../system/telling-lines.ts';
import { listSome, oneLine } from '../system/words.ts';
import type { Database } from '../tracker/db/database.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import type { Check, GitHub, PullRequest } from './github.ts';

export interface Failure {
	name: string;
	log: string;
}

export interface Comment {
	/** A place in the code, or a review's address. */
	about: string;
	posts: { author: string; body: string }[];
}

/** As `addFix` takes it. */
export interface FixText {
	text: string;
	log?: string;
}

const logCharacters = 8000;
// The jobs of a matrix mostly fail alike.
const maxLogs = 5;

export async function readFailures(github: GitHub, checks: readonly Check[]): Promise<Failure[]> {
	const failed = checks
		.filter(({ state }) => state === 'failed')
		.sort((left, right) => left.name.localeCompare(right.name));
	const read = (check: Check): Promise<string> =>
		github
			.logOf(check)
			.catch((error: unknown) => `${check.summary}\nIts log could not be read: ${errorMessage(error)}`);
	return Promise.all(
		failed.slice(0, maxLogs).map(async (check) => ({ name: oneLine(check.name), log: excerptOf(await read(check)) })),
	);
}

/** The unresolved threads and the reviews' own texts, but for those that a task of the epic has taken. */
export async function readComments(
	db: Database,
	epicId: string,
	github: GitHub,
	pull: PullRequest,
): Promise<Comment[]> {
	const answered = listTasks(db, { epicId })
		.flatMap(({ status, description }) => (status === 'cancelled' ? [] : description))
		.join();
	const [threads, reviews] = await Promise.all([github.openThreads(pull), github.openReviews(pull)]);
	return [
		// Nobody can resolve these, so each is taken once.
		...reviews
			.filter(({ url }) => !answered.includes(`${url})`))
			.map((review) => ({ about: `A review (${review.url})`, posts: [review] })),
		...threads.map(({ path, line, comments }) => ({
			about: line === null ? path : `${path}, line ${line}`,
			posts: comments,
		})),
	];
}

export function fixText(number: number, failures: readonly Failure[], comments: readonly Comment[]): FixText {
	const quotes = comments.map(({ about, posts }) =>
		quote([about, ...posts.map(({ author, body }) => `${author} wrote:\n${body.trim()}`)].join('\n\n')),
	);
	const names = listSome(
		failures.map(({ name }) => name),
		3,
	);
	return {
		text:
			comments.length > 0
				? prompt('run/epic#review', { number, comments: quotes.join('\n\n') })
				: `Make ${names} pass on pull request ${number}`,
		log: failures.length > 0 ? logText(failures) : undefined,
	};
}

export function logText(failures: readonly Failure[]): string {
	return prompt('run/epic#logs', { logs: failures.map(({ name, log }) => quote(`${name}\n\n${log}`)).join('\n\n') });
}

/** The same for a failure that returns, though its times, counts and hashes differ. */
export function signatureOf({ name, log }: Failure): string {
	return [name, ...log.split('\n').slice(-30)].join('\n').replace(/\w*\d[\w.]*/g, '0');
}

/** Of a job in GitHub Actions, the steps that failed. */
export function excerptOf(log: string): string {
	const lines = stripVTControlCharacters(log)
		.split(/\r?\n/)
		.map((line) => line.replace(/^\uFEFF?(\d{4}-\d\d-\d\dT[\d:.]+Z )?(.*\r)?/, '').replace(/(?!\t)\p{Cc}/gu, ''));
	const isError = (line: string): boolean => line.startsWith('##[error]');
	const before = lines.slice(0, Math.max(0, lines.findIndex(isError)));
	const start = Math.max(
		0,
		before.findLastIndex((line) => line.startsWith('##[group]Run ')),
	);
	const kept = lines.slice(start, lines.findLastIndex(isError) + 1 || undefined);
	return excerpt(
		kept
			.join('\n')
			.replace(/^##\[(end)?group\]/gm, '')
			.trim(),
		logCharacters,
	);
}

function quote(text: string): string {
	return text
		.split(/\r\n?|\n/)
		.map((line) => `> ${line}`.trimEnd())
		.join('\n');
}
