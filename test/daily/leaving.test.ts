import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { isAlive, until } from '../../harness/test-project.js';
import { readSince } from '../../src/commands/since.ts';
import { markOf } from '../../src/system/liveness.ts';
import { snapshotWithProcesses } from '../../src/tracker/runs/batches.ts';
import { readReport } from '../../src/tracker/views/report.ts';
import { gate, repository } from '../run/support.js';
import { trackerOf } from '../support/tracker.js';

test('a detached consume works on until `fuel stop`, and `fuel status` reports the night', async () => {
	const held = gate();
	const choices = { Lands: { files: { 'a.txt': 'a\n' } }, Stops: { stop: 'dependency_blocked', summary: 'No key.' } };
	const config = { notify: 'cat >> ../calls' };
	const model = { do: ({ task }) => choices[task.title] ?? held, check: { caveats: ['Not tried on a phone.'] } };
	const repo = await repository({ model, config });
	const ids = [];
	for (const title of ['Lands', 'Stops', 'Hangs']) ids.push(await repo.add(title, 'test -s a.txt'));

	const { pid, log } = await repo.json('consume', '--detach');
	repo.defer(() => isAlive(pid) && repo.fuel('stop'));
	await until(() => repo.model.steps.some(({ task, role }) => task.title === 'Hangs' && role === 'do'));
	expect(await repo.json('status')).toMatchObject({ processes: [{ pid }], running: [{ task_id: ids[2], role: 'do' }] });
	const watching = repo.start('watch');
	await watching.waitFor('Hangs');
	expect([await repo.json('stop'), isAlive(pid)]).toEqual([{ stopped: [pid] }, false]);

	expect([(await watching.result).stdout, repo.read('../calls')]).toEqual([
		expect.stringContaining('interrupted'),
		expect.stringContaining('1 landed'),
	]);
	const { stdout } = await repo.fuel('status');
	expect(stdout).toMatch(/Landed since .*\n.* Lands [0-9a-f]{7}\n +proven: .*\n +Caveat: Not tried on a phone/);
	expect(stdout).toMatch(/Stopped\n.* Stops\n +No key.\n.*fuel retry.*\n.* Hangs\n.*\n +`fuel consume` goes on/);
	expect(stdout).not.toMatch(/Running|killed/);
	expect(await repo.json('status', '--since', '2999-01-01')).toMatchObject({ landed: [], cost: { input_tokens: 0 } });
	expect((await repo.fuel('runs', '--since', '1h')).stdout).toMatch(/\nTotal: 3 runs/);
	expect(repo.read(log)).toContain('"type":"landed"');

	held.open({ files: { 'b.txt': 'b\n' } });
	const small = await repo.fuel('do', 'Add b', '--verify', 'test -s b.txt', '--yes');
	expect([small.code, small.stderr]).toEqual([0, expect.not.stringContaining('cut short')]);
});

test('what keeps a detached consume from beginning is shown at once, and in `fuel status`', async () => {
	const repo = await repository({ config: { verify: ['echo Broken; false'] } });
	await repo.add('Work');

	const { code, stderr } = await repo.fuel('consume', '--detach');

	expect([code, stderr]).toEqual([1, expect.stringContaining('Broken')]);
	expect((await repo.json('status')).problems).toMatchObject([{ message: expect.stringContaining('Broken') }]);
});

test('a consume that ends while the report is read is not taken for killed', async () => {
	const repo = await repository();
	await repo.add('Work');
	const write = (...statement) => trackerOf(repo).use((db) => db.change(() => db.run(...statement)));
	const consume = spawn('sleep', ['60']);
	write("INSERT INTO batches (owner, started_at) VALUES (?, '2026-03-01')", markOf(consume.pid));

	const report = trackerOf(repo).use((db) =>
		snapshotWithProcesses(db, () => {
			if (db.get('SELECT 1 FROM batches WHERE ended_at IS NULL')) {
				write("UPDATE batches SET ended_at = '2026-03-02'");
				consume.kill();
				while (markOf(consume.pid));
			}
			return readReport(db, []);
		}),
	);

	expect(report).toMatchObject({ processes: [], problems: [] });
});

test.for([
	['90m', '2026-03-10T10:30:00.000Z'],
	[' 1.5 D', '2026-03-09T00:00:00.000Z'],
	['2026-03-01', new Date(2026, 2, 1).toISOString()],
	['2026-03-01 08:30', new Date(2026, 2, 1, 8, 30).toISOString()],
	['2026-03-01T08:30:00+02:00', '2026-03-01T06:30:00.000Z'],
])('--since %s', ([text, moment]) => {
	expect(readSince(text, Date.parse('2026-03-10T12:00Z'))).toBe(moment);
});

test.for(['', '7', 'Monday', '2026-02-30', '2026-13-01', '01/03/2026'])('--since refuses "%s"', (text) => {
	expect(() => readSince(text)).toThrow('an age or a date');
});
