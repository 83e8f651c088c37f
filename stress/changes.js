// The changes that must be whole or absent. Each sets its scene once, and gives:
// - `start`, which calls `arm` (with Fuel's process id, if it runs already) and then sets the change off;
// - `again`, what a user does when it did not happen, and perhaps `settle`, what they run before they look;
// - perhaps `decline`, all that leads up to the change, and `marker`, the file whose writing shows that it has begun;
// - perhaps `look`, which gives what else must be whole or absent.
import { Sqlite } from '../harness/sqlite.js';
import { converse, input, propose, writePlan } from '../harness/planning.js';
import { add, batch, create, drop, planText, remove } from '../harness/plans.js';
import { loopModel } from '../harness/loop-model.js';

/** Each task comes after the one whose number is half its own. */
export function bigPlan(size) {
	const tasks = numbers(size).map(
		(n) => `- [ ] T${n} Task ${n}\n  - verify: \`test -s part-${n}.txt\`${n > 1 ? `\n  - after: T${n >> 1}` : ''}`,
	);
	return planText('Big', tasks);
}

export const numbers = (size) => Array.from({ length: size }, (_, index) => index + 1);

export async function accept(repo, markdown) {
	repo.write({ '.fuel/plans/draft-big.md': markdown });
	await repo.json('accept-plan');
	return repo.json('tasks');
}

function byCommand(...args) {
	const start = (repo, arm) => {
		arm?.();
		const running = repo.start(...args);
		running.child.stdin.end();
		return running;
	};
	return { start, again: (repo) => repo.fuel(...args) };
}

async function approving(repo) {
	await repo.script(({ results }) => (results.length > 0 ? 'It is ready.' : [writePlan(bigPlan(120)), propose]));
	const opening = ['--preplanned', '-m', 'Plan something big'];
	return {
		async start(_, arm) {
			const running = converse(repo, ...opening);
			const asked = await running.next();
			if (asked !== 'create') throw new Error(`The conversation did not ask for approval:\n${running.stdout}`);
			arm?.(running.child.pid);
			running.child.stdin.end('yes\n');
			return running;
		},
		decline: () => repo.fuel('plan', ...opening, input('no')),
		again: () => repo.fuel('plan', 'draft-big.md', input('/approve', 'yes')),
	};
}

async function acceptingAgain(repo) {
	const [first] = await accept(repo, bigPlan(300));
	await repo.json('done', first.id);
	const [file] = repo.plans();
	const added = numbers(100).map((n) => `- [ ] Added ${n}\n  - after: T${n}\n`);
	const text = repo
		.read(file)
		.replace(/Task (\d*7)$/gm, 'Renamed $1')
		.replace(/- \[ \] T29\d .*\n( .*\n)+/g, '')
		.replace(/(?=- \[ \] T300 )/, added.join(''));
	repo.write({ [file]: text });
	return byCommand('accept-plan', file);
}

async function applyingOperations(repo) {
	for (const n of numbers(8)) repo.write({ [`.fuel/plans/p${n}.md`]: planText(`P${n}`, ['- [ ] One', '- [ ] Two']) });
	await repo.json('add', 'A task, so that there is a database');
	const edits = numbers(6).flatMap((n) => [add(`P${n}`, 'Three'), remove(`P${n}`, 1)]);
	repo.write({ 'ops.json': JSON.stringify(batch(...edits, drop('P7'), create('New'), drop('P8'))) });
	return byCommand('plan', 'ops', 'apply', 'ops.json');
}

/** The branch has moved since the task was verified, and the user has work of their own in the checkout. */
function landing({ isPlanCommitted = false, branch = 'main' }) {
	return async (repo) => {
		const files = { 'README.md': '# Changed\n', 'part-1.txt': 'One\n' };
		await repo.script(loopModel({ do: { files, run: 'seq 30000 > the-last-file.txt', notes: ['A note'] } }));
		const [{ id }] = await accept(repo, bigPlan(isPlanCommitted ? 1 : 3));
		if (isPlanCommitted) repo.commit('Plan');
		const { code, stdout, stderr } = await repo.fuel(
			'go',
			'--review',
			...(branch === 'main' ? [] : ['--branch', branch]),
		);
		if (code !== 0) throw new Error(stdout + stderr);
		repo.git('switch', '-q', branch);
		repo.write({ 'mine.txt': 'Committed\n' });
		repo.git('add', 'mine.txt');
		repo.git('commit', '-q', '-m', 'Move the branch');
		repo.git('switch', '-q', 'main');
		repo.write({ 'mine.txt': 'Not committed\n', 'untracked.txt': 'Mine\n' });
		return {
			...byCommand('land', id),
			// It recovers what a dead run left, and then refuses the task, whether that is done or in review.
			settle: () => repo.fuel('go', id),
			marker: { folder: '.git/refs/heads/fuel-task', name: /^f-/ },
			look: () => repo.git('log', '--format=%s', '--stat', branch),
		};
	};
}

/** The epic's first task is on its own branch, which the command will move. No model is called from here on. */
async function withLandedTask(repo, prepare) {
	await repo.script(loopModel({ do: { files: { 'part-1.txt': 'One\n' } } }));
	const [task] = await accept(repo, bigPlan(2));
	const { code, stdout, stderr } = await repo.fuel('go', '--branch', 'feat/big');
	if (code !== 0) throw new Error(stdout + stderr);
	const tip = repo.git('rev-parse', 'feat/big');
	const command = byCommand(...prepare(task));
	const isInside = () => repo.git('rev-parse', 'feat/big') !== tip;
	return {
		...command,
		isInside,
		// The branch moves at once. What Fuel had yet to write down, the same command finishes. The plan is brought up
		// to date by the next `go`, which then refuses the task.
		async settle() {
			if (!isInside()) return;
			await command.again(repo);
			await repo.fuel('go', task.id);
		},
		marker: { folder: '.git/refs/heads/feat', name: /^big/ },
		look: () => repo.git('log', '--topo-order', '--format=%s', '--stat', 'feat/big'),
	};
}

function syncing(...options) {
	return (repo) =>
		withLandedTask(repo, ({ epic_id }) => {
			repo.write({ 'mine.txt': 'Committed\n' });
			repo.git('add', 'mine.txt');
			repo.git('commit', '-q', '-m', 'Move the base');
			return ['sync', epic_id, ...options];
		});
}

/** A step has stopped with a proposed check. A yes changes the task and the plan, and words only the database. */
function telling(answer) {
	return async (repo) => {
		const check = { old: 'test -s part-1.txt', new: 'grep One part-1.txt' };
		await repo.script(loopModel({ do: { question: { text: 'Is this check better?', check } } }));
		const [{ id }] = await accept(repo, bigPlan(120));
		const { stdout, stderr } = await repo.fuel('go');
		if (!(await repo.json('show', id)).question) throw new Error(stdout + stderr);
		return {
			...byCommand('tell', id, answer),
			marker: answer === '--yes' ? undefined : { folder: '.fuel', name: /-wal$/ },
			look() {
				const db = new Sqlite(repo.path('.fuel/fuel.db'));
				const queries = [
					'status FROM runs',
					'entry FROM journal_entries',
					'plan_markdown FROM epics',
					'spec FROM planned',
				];
				const rows = queries.map((query) => db.prepare(`SELECT ${query}`).pluck().all());
				db.close();
				return rows;
			},
		};
	};
}

export const changes = {
	approving,
	'accepting again': acceptingAgain,
	'applying operations': applyingOperations,
	"landing, and the plan's commit": landing({ isPlanCommitted: true }),
	'landing with the plan beside it': landing({}),
	"landing on the epic's branch": landing({ branch: 'feat/big' }),
	'telling a task something': telling('Keep the check. '.repeat(1000)),
	'telling a task yes': telling('--yes'),
};

/** These are only killed. */
export const upkeep = {
	syncing: syncing(),
	'syncing by a rebase': syncing('--rebase'),
	undoing: (repo) => withLandedTask(repo, ({ id }) => ['undo', id, '--yes']),
};
