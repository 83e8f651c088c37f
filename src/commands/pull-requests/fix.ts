import { buffer } from 'node:stream/consumers';
import { keyRedactor } from '../../agents/keys.ts';
import { loadConfig } from '../../project/config/load.ts';
import { inRepository, type Repository } from '../../repository/repository.ts';
import { fetchBranches } from '../../repository/standing.ts';
import { excerptOf, type FixText, fixText, logText, readComments, readFailures } from '../../ship/feedback.ts';
import { findOpenPull } from '../../ship/pull-request.ts';
import { decodeText } from '../../system/encoding.ts';
import { FuelError, usageError } from '../../system/errors.ts';
import { count } from '../../system/words.ts';
import { requireYes } from '../../terminal/confirm.ts';
import { isTerminal, note } from '../../terminal/output.ts';
import { cleanLine, reveal } from '../../terminal/text.ts';
import { heading } from '../../terminal/work.ts';
import type { Database } from '../../tracker/db/database.ts';
import { addFix, type FixRequest } from '../../tracker/plans/fix.ts';
import type { Epic } from '../../tracker/work/epics.ts';
import { findEpic } from '../../tracker/work/ids.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import { command, type Invocation } from '../cli/command.ts';
import { running, withRunner } from '../run.ts';
import { requireTrust } from '../setup/trust.ts';

const { 'dry-run': _dryRun, branch: _branch, ...limits } = running;
const logMegabytes = 32;

export const fix = command({
	name: 'fix',
	summary: 'Add one task to an epic and its plan, and run it',
	details:
		"There is no conversation: the command is your approval. The task is held to the epic's checks. A TEXT of - reads a log from stdin.",
	args: { epic: { complete: 'epic' }, text: { optional: true, multiple: true } },
	options: {
		verify: { value: 'COMMAND', multiple: true, help: 'A check that fails now, and must pass after the fix' },
		'from-pr': { help: "Take its pull request's failed checks, and its review after showing it" },
		yes: { short: 'y', help: 'Take that review without asking' },
		...limits,
	},
	examples: [
		'fuel fix e-3fa9c1 "Round Retry-After up"',
		'npm run lint 2>&1 | fuel fix e-3fa9c1 - --verify "npm run lint"',
		'fuel fix e-3fa9c1 --from-pr',
	],
	writes: true,
	async run(invocation) {
		const { args, options, tracker, project, json } = invocation;
		if (options['from-pr'] === args.text.length > 0)
			throw usageError('Say what to fix, or give --from-pr.', 'See `fuel fix --help`.');
		const verify = options.verify?.map((given) => given.trim());
		if (verify?.includes('')) throw usageError('--verify needs a command.');
		// A faulty or untrusted configuration should stop the command before a task is added.
		await requireTrust(project, { json });
		const task = await inRepository(tracker, process.env, async (db, repository) => {
			const epic = findEpic(db, args.epic);
			requireReleased(epic);
			const request = await (options['from-pr']
				? fromPull(db, repository, epic, { yes: options.yes, json })
				: fromUser(invocation, args.text));
			if (!request) return undefined;
			await fetchBranches(db, repository, epic.id);
			return addFixTask(db, epic, { ...request, verify }, json);
		});
		return task ? withRunner(invocation, (runner) => runner.go(task.id)) : 0;
	},
});

export function requireReleased({ id, paused }: Epic): void {
	if (paused) throw new FuelError('not_ready', `${id} is paused.`, { hint: `Release it with \`fuel unpause ${id}\`.` });
}

export function addFixTask(db: Database, epic: Epic, request: FixRequest, json: boolean): Task {
	const added = addFix(db, epic, request);
	note(json ? [] : `Added ${heading(added)} to ${epic.id}.`);
	return added;
}

async function fromPull(
	db: Database,
	repository: Repository,
	epic: Epic,
	asking: { yes: boolean; json: boolean },
): Promise<FixText | undefined> {
	const { github, pull } = await findOpenPull(db, repository, epic, process.env);
	const [failures, comments] = await Promise.all([
		github.checksOf(pull.head.sha).then((checks) => readFailures(github, checks)),
		readComments(db, epic.id, github, pull),
	]);
	if (failures.length + comments.length === 0) {
		note(asking.json ? [] : `Pull request ${pull.number} has no failed check and no open review comment.`);
		return undefined;
	}
	const request = fixText(pull.number, failures, comments);
	if (comments.length === 0) return request;
	note([reveal(request.text), '', ...failures.map(({ name }) => `It also gets the log of ${cleanLine(name)}.`)]);
	await requireYes(`An agent will act on ${count(comments.length, 'comment')} that others wrote. Go on?`, asking);
	return request;
}

async function fromUser({ project }: Invocation, words: string[]): Promise<FixText> {
	const text = words.filter((word) => word !== '-').join(' ');
	if (!words.includes('-')) return { text };
	if (isTerminal('stdin')) note('Paste the log, and press Ctrl+D.');
	const whole = decodeText(await buffer(limited(process.stdin)));
	const log = excerptOf(keyRedactor(project.root, loadConfig(project, process.env), process.env)(whole));
	if (log === '')
		throw usageError('The log on stdin is empty.', 'To include what a command writes to stderr, add 2>&1.');
	return { text: text || 'Fix the failure in the log', log: logText([{ name: "The user's log", log }]) };
}

async function* limited(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
	let size = 0;
	for await (const chunk of stream) {
		if ((size += chunk.length) > logMegabytes * 2 ** 20)
			throw usageError(`A log may have at most ${logMegabytes} MB.`, 'Pipe it through `tail -n 1000`.');
		yield chunk;
	}
}
