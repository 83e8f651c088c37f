import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { widthOf } from '../../src/terminal/text.ts';
import { claimRun } from '../../src/tracker/runs/claims.ts';
import { project } from '../support/project.js';
import { until } from '../../harness/test-project.js';
import { keys, openTerminal } from '../../harness/terminal.js';
import { trackerOf } from '../support/tracker.js';
import { accepted, chain, plan, sql } from './support.js';

const workLane = /^(BACKEND|FRONTEND)\s+[■□]+\s+A:\d+\s+D:(\d+\/\d+|—)\s+.+\s+●$/;
const auditLane = /^(QA\/AUDIT|LIBRARIAN)\s+[■□]+\s+[^AD].+\s+●$/;
const driftLine = 'Draft changed — /accept-plan to load new tasks';
const colours = { 31: 'red', 32: 'green', 33: 'yellow' };

/** The board, held to the rules that every board obeys. */
async function board(repo, env = {}) {
	const { stdout, code } = await repo.fuel('board', { env: { FORCE_COLOR: '1', ...env } });
	const lines = stdout.replace(/\x1b\[\d+m/g, '').split('\n');
	const rows = lines.filter((line) => line.includes('●'));
	expect(code).toBe(0);
	expect(rows).toEqual([workLane, workLane, auditLane, auditLane].map((pattern) => expect.stringMatching(pattern)));
	expect(new Set(rows.map((row) => widthOf(row.slice(0, row.indexOf('●'))))).size).toBe(1);
	expect(stdout).not.toMatch(/RUNNING|OK|BLOCKED|IDLE/);
	expect(stdout.match(/Next:/g)).toHaveLength(1);
	return {
		lines,
		rows,
		next: lines.find((line) => line.startsWith('Next:')),
		drift: lines.includes(driftLine),
		lights: [...stdout.matchAll(/\x1b\[(\d+)m●/g)].map(([, colour]) => colours[colour]).join(' '),
	};
}

describe('the Next line', () => {
	test('goes from /draft-plan to /accept-plan to /go', async () => {
		const repo = project();
		expect(await board(repo)).toMatchObject({ next: 'Next: /draft-plan', drift: false });
		repo.write({ '.fuel/plans/draft-shop.md': plan(chain) });
		expect(await board(repo)).toMatchObject({ next: 'Next: /accept-plan', drift: false });
		trackerOf(repo).accept('Shop');
		expect(await board(repo)).toMatchObject({ next: 'Next: /go', drift: false });
	});

	test('tasks added by hand are no accepted plan', async () => {
		const repo = project();
		await repo.fuel('add', 'Loose');
		expect((await board(repo)).next).toBe('Next: /draft-plan');
		await repo.fuel('draft-plan');
		expect(await board(repo)).toMatchObject({ next: 'Next: /accept-plan', drift: false });
	});

	test('a changed plan and a new draft are drift until accepted, and a draft that was passed over is not', async () => {
		const { repo, edit } = accepted();
		edit('Schema', 'Tables');
		expect(await board(repo)).toMatchObject({ next: 'Next: /go', drift: true });
		trackerOf(repo).accept('Shop');
		expect(trackerOf(repo).state().drift).toBe(false);
		repo.write({ '.fuel/plans/draft-a.md': plan(chain, 'Alpha'), '.fuel/plans/draft-b.md': plan(chain, 'Beta') });
		expect(await board(repo)).toMatchObject({ next: 'Next: /go', drift: true });
		trackerOf(repo).accept('Alpha');
		expect(await board(repo)).toMatchObject({
			drift: false,
			lines: expect.arrayContaining(['Not accepted: draft-b.md']),
		});
	});

	test('notes, white space and agreeing ticks are no drift, but work written after the notes is', async () => {
		const { repo, file, ids, edit } = accepted();
		trackerOf(repo).update(ids.T1, { status: 'done' });
		edit(/$/, '\n## Progress Log\n\n- Went well\n');
		expect(trackerOf(repo).state().drift).toBe(false);
		const noted = repo.read(file);
		edit(/\n/g, '  \r\n');
		expect(trackerOf(repo).state().drift).toBe(false);
		for (const heading of ['## Tasks', 'Tasks\n-----']) {
			repo.write({ [file]: `${noted}\n${heading}\n\n- [ ] More\n` });
			expect(trackerOf(repo).state().drift).toBe(true);
		}
		rmSync(repo.path(file));
		expect(await board(repo)).toMatchObject({ next: 'Next: /go', drift: false });
	});
});

describe('the lanes', () => {
	test('are honest when there is nothing to report', async () => {
		const repo = project();
		const { rows, lights } = await board(repo);
		expect(rows.map((row) => row.replace(/ +●$/, ''))).toEqual([
			'BACKEND   □□□□□ A:0 D:0/0 No tasks',
			'FRONTEND  □□□□□ A:0 D:0/0 No tasks',
			'QA/AUDIT  □□□□□  Nothing finished yet',
			'LIBRARIAN □□□□□  No plan files',
		]);
		expect(lights).toBe('green green green green');
		expect((await repo.json('board')).lanes.map(({ health }) => health).join(' ')).toBe(lights);
	});

	test('are green for work going well, for waiting a turn, and when all is done and verified', async () => {
		const { repo, epic, ids } = accepted();
		trackerOf(repo).update(ids.T1, { status: 'in_progress' });
		let { rows, lights, lines } = await board(repo);
		expect([rows[0], rows[1], lights]).toEqual([
			expect.stringContaining('A:1 D:0/2 Schema'),
			expect.stringContaining('A:0 D:0/1 Waiting its turn'),
			'green green green green',
		]);
		sql(repo, "UPDATE tasks SET status = 'done', verified = 1");
		({ rows, lights, lines } = await board(repo));
		expect(rows.join('\n')).toMatch(/■■■■■ A:0 D:2\/2 All done[^]*■■■■■ {2}All verified[^]*■■■■■ {2}Library clean/);
		expect([lines[0], lights]).toEqual([`${epic}  ■■■■■ 3/3 Shop (done)`, 'green green green green']);
	});

	test('are yellow with D:— while the only tasks were added by hand', async () => {
		const repo = project();
		const { id } = await repo.json('add', 'Loose');
		expect(await board(repo)).toMatchObject({
			rows: { 0: expect.stringContaining('A:0 D:—') },
			lights: 'yellow green green green',
		});
		trackerOf(repo).update(id, { status: 'in_progress' });
		expect(await board(repo)).toMatchObject({
			rows: { 0: expect.stringContaining('A:1 D:—') },
			lights: 'yellow green green green',
		});
		trackerOf(repo).update(id, { status: 'done' });
		expect((await board(repo)).rows[0]).toContain('A:0 D:0/0 All done');
	});

	test.each([
		['waiting for review', { status: 'review' }, 'yellow green green green'],
		['waiting for a person', { labels: ['needs-human'] }, 'yellow green green green'],
		['paused', { status: 'paused' }, 'yellow green green green'],
		['closed unverified', { status: 'done' }, 'green green yellow green'],
		['failed, with another lane stuck behind it', { status: 'failed' }, 'red red green green'],
		['cancelled', { status: 'cancelled' }, 'green green green green'],
	])('colour a first task that is %s', async (_, change, lights) => {
		const { repo, ids } = accepted();
		trackerOf(repo).update(ids.T1, change);
		expect((await board(repo)).lights).toBe(lights);
		expect(
			trackerOf(repo)
				.state()
				.lanes.map(({ health }) => health)
				.join(' '),
		).toBe(lights);
	});

	test('are red for a task that a run stopped as blocked', async () => {
		const { repo, ids } = accepted();
		sql(repo, "UPDATE tasks SET status = 'failed', stop_reason = 'dependency_blocked' WHERE id = ?", ids.T3);
		expect((await board(repo)).lights).toBe('green red green green');
	});

	test("show a run's step while it lives, and turn yellow once its process has died", async () => {
		const { repo, epic, ids } = accepted();
		trackerOf(repo).use((db) => claimRun(db, ids.T1, 'main', () => ({})));
		sql(
			repo,
			"INSERT INTO steps (run_id, number, role, iteration, agent, status, started_at) SELECT id, 1, 'do', 2, 'claude', 'running', started_at FROM runs",
		);
		expect(await board(repo)).toMatchObject({
			rows: { 0: expect.stringContaining('[do 2] Schema') },
			lights: 'green green green green',
		});
		expect((await repo.fuel('remove', epic, '--force')).stderr).toContain(`${ids.T1} is in the run`);
		const ended = repo.start('--version');
		await ended.result;
		sql(repo, 'UPDATE runs SET owner = replace(owner, ?, ?)', String(process.pid), String(ended.child.pid));
		expect(await board(repo)).toMatchObject({
			rows: { 0: expect.stringContaining('Interrupted: Schema') },
			lights: 'yellow green green green',
		});
	});

	test('the audit lanes report their own tasks, and a plan that fails its check', async () => {
		const { repo, ids, edit } = accepted(plan('- [ ] T1 QA: Audit it\n- [ ] T2 Docs: Describe it'));
		expect((await board(repo)).rows.join()).toMatch(/Ready: Audit it.*Ready: Describe it/);
		trackerOf(repo).update(ids.T1, { status: 'failed' });
		edit('T2', 'T1');
		const { rows, lights } = await board(repo);
		expect([rows.join(), lights]).toEqual([
			expect.stringMatching(/Failed: Audit it.*Errors in shop-/),
			'green green red red',
		]);
	});

	test('keep their shape whatever a title holds and however narrow the terminal', async () => {
		const title = 'OK ● 日本語のタイトル👩‍💻 RUNNING HOOK BLOCKED IDLE Next: é́ '.repeat(3);
		const { repo } = accepted(plan(`- [ ] ${title}\n- [ ] Frontend: ${title}\n- [ ] QA: ${title}`, title));
		for (const columns of [200, 61, 40, 30, 24]) {
			const { rows } = await board(repo, { COLUMNS: String(columns) });
			expect(widthOf(rows[0])).toBe(Math.min(columns, 72));
		}
		await board(repo, { COLUMNS: '5' });
	});
});

describe('in a terminal', () => {
	const nextLines = (terminal) => terminal.text().match(/^Next:.*/gm);

	test('the board follows other processes, keeps what is half typed, and runs slash commands', async () => {
		const repo = project();
		const terminal = openTerminal(repo, ['board']);
		await terminal.waitFor('Next: /draft-plan');
		const drawn = terminal.raw.length;
		terminal.press('\f');
		await until(() => terminal.raw.includes('Next:', drawn));
		terminal.press('/acc');
		repo.write({ '.fuel/plans/draft-shop.md': plan(chain) });
		await terminal.waitFor('Next: /accept-plan');
		terminal.press(keys.tab);
		await terminal.waitFor('> /accept-plan');
		terminal.press(keys.enter);
		await terminal.waitFor('Next: /go');
		expect(terminal.text()).toMatch(/^> \/accept-plan\n[^]*Accepted e-/);

		await terminal.type('/add "Two words" --priority 0');
		await terminal.waitFor('Ready: Two words');
		await repo.fuel('start', trackerOf(repo).ready()[0].id);
		await terminal.waitFor('A:1');
		await terminal.type('/nonsense');
		await terminal.waitFor('Unknown command');
		await until(() => nextLines(terminal));
		await terminal.type('/quit');
		expect(await terminal.result).toEqual({ code: 0, restored: true });
	});

	test('a narrow board is redrawn in place, and Ctrl+C leaves it standing', async () => {
		const { repo, ids, edit } = accepted();
		const terminal = openTerminal(repo, ['board'], { columns: 34, rows: 20 });
		await terminal.waitFor('Next: /go');
		terminal.press('/add a line that is longer than the terminal is wide');
		edit('Schema', 'Tables');
		await terminal.waitFor('Draft changed');
		trackerOf(repo).update(ids.T1, { status: 'in_progress' });
		await terminal.waitFor('A:1');
		terminal.press(keys.ctrlC);
		expect(await terminal.result).toEqual({ code: 130, restored: true });
		expect([nextLines(terminal), terminal.text().match(/Shop/g)]).toEqual([['Next: /go'], ['Shop']]);
	});

	test('Ctrl+C in a slash command ends the command, and the board comes back', async () => {
		const repo = project();
		await repo.fuel('add', 'Slow', '--verify', 'true');
		let isAsked = false;
		await repo.script(() => new Promise(() => (isAsked = true)));
		const terminal = openTerminal(repo, ['board']);
		await terminal.waitFor('Next:');
		await terminal.type('/go');
		await until(() => isAsked);
		terminal.press(keys.ctrlC);
		await terminal.waitFor('Ready: Slow');
		await terminal.type('/quit');
		expect(await terminal.result).toEqual({ code: 0, restored: true });
	});

	test('SIGTERM restores the terminal', async () => {
		const terminal = openTerminal(project(), ['board']);
		await terminal.waitFor('Next:');
		process.kill(terminal.pid(), 'SIGTERM');
		expect((await terminal.result).restored).toBe(true);
	});
});
