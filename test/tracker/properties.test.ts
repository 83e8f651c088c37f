// Random histories, held against plain models of the rules. These call the tracker directly, to try thousands of steps.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPlanFiles } from '../../src/plan/store.ts';
import { applyAcceptance } from '../../src/tracker/accept/apply.ts';
import { hasChanges, previewAcceptance } from '../../src/tracker/accept/preview.ts';
import { addTask } from '../../src/tracker/changes/add.ts';
import { addEpic } from '../../src/tracker/changes/add-epic.ts';
import { claimTask } from '../../src/tracker/work/readiness.ts';
import { addBlockers, removeBlockers } from '../../src/tracker/changes/dependencies.ts';
import { findDrift } from '../../src/tracker/plans/drift.ts';
import { cancelWork, finishTasks, reopenWork } from '../../src/tracker/changes/finish.ts';
import { Tracker } from '../../src/tracker/tracker.ts';
import { pauseWork, unpauseWork } from '../../src/tracker/changes/pause.ts';
import { removeWork } from '../../src/tracker/changes/remove.ts';
import { listTasks, readyTasks } from '../../src/tracker/work/tasks.ts';
import { updateTask } from '../../src/tracker/changes/update.ts';
import { settings } from '../support/fuzz.js';

const isFinished = ({ status }) => status === 'done' || status === 'cancelled';

function holds(actions, numRuns, check) {
	const step = fc.record({ action: fc.constantFrom(...actions), a: fc.nat(11), b: fc.nat(11) });
	const property = fc.property(fc.array(step, { minLength: 15, maxLength: 50, size: 'max' }), (steps) => {
		const root = mkdtempSync(join(tmpdir(), 'fuel-'));
		mkdirSync(join(root, '.fuel/plans'), { recursive: true });
		const tracker = new Tracker({ cwd: root, env: {} }).open();
		try {
			check(tracker, steps);
		} finally {
			tracker.close();
			rmSync(root, { recursive: true });
		}
	});
	fc.assert(property, settings(numRuns));
}

/** The tracker must refuse exactly when the model does. */
function attempt(isAllowed, real, modelled) {
	if (!isAllowed) return expect(real).toThrow(expect.objectContaining({ name: 'FuelError' }));
	real();
	return modelled();
}

test('readiness follows the model through any history', () => {
	const actions = [
		'add',
		'add',
		'add',
		'link',
		'link',
		'unlink',
		'start',
		'done',
		'cancel',
		'reopen',
		'pause',
		'unpause',
		'remove',
		'hold',
	];
	holds(actions, 80, (tracker, steps) => {
		const epic = { id: addEpic(tracker, { title: 'Epic' }).id, paused: true };
		let tasks = [];
		const isHeld = (task) => task.inEpic && epic.paused;
		const isReady = (task) => task.status === 'open' && !isHeld(task) && task.after.every(isFinished);
		const reaches = (from, to) => from === to || from.after.some((next) => reaches(next, to));
		for (const { action, a, b } of steps) {
			const [task, other] = [tasks[a % tasks.length], tasks[b % tasks.length]];
			const become = (isAllowed, real, status) =>
				attempt(
					isAllowed,
					() => real(tracker, [task.id]),
					() => (task.status = status),
				);
			const moves = {
				add() {
					const added = { priority: a % 3, inEpic: b % 2 === 0, status: 'open', after: a > 5 && other ? [other] : [] };
					const request = { title: 'Task', priority: added.priority, epic: added.inEpic ? epic.id : undefined };
					tasks.push({ ...added, id: addTask(tracker, { ...request, blockedBy: added.after.map(({ id }) => id) }).id });
				},
				link: () =>
					attempt(
						!reaches(other, task),
						() => addBlockers(tracker, task.id, [other.id]),
						() => task.after.push(other),
					),
				unlink: () =>
					attempt(
						task.after.includes(other),
						() => removeBlockers(tracker, task.id, [other.id]),
						() => (task.after = task.after.filter((blocker) => blocker !== other)),
					),
				start: () => become(isReady(task), () => claimTask(tracker, task.id), 'in_progress'),
				done: () => become(task.status !== 'cancelled', finishTasks, 'done'),
				cancel: () => become(task.status !== 'done', cancelWork, 'cancelled'),
				reopen: () => become(true, reopenWork, 'open'),
				pause: () => become(!isFinished(task), pauseWork, 'paused'),
				unpause: () =>
					become(
						!(task.status === 'open' && isHeld(task)),
						unpauseWork,
						task.status === 'paused' ? 'open' : task.status,
					),
				remove() {
					removeWork(tracker, [task.id], { force: true });
					tasks = tasks.filter((kept) => kept !== task);
					for (const kept of tasks) kept.after = kept.after.filter((blocker) => blocker !== task);
				},
				hold() {
					epic.paused = !epic.paused;
					(epic.paused ? pauseWork : unpauseWork)(tracker, [epic.id]);
				},
			};
			moves[task ? action : 'add']();
			const ready = tasks.filter(isReady).sort((left, right) => left.priority - right.priority);
			expect(readyTasks(tracker).map(({ id }) => id)).toEqual(ready.map(({ id }) => id));
			expect(listTasks(tracker).map(({ status }) => status)).toEqual(
				tasks.map((each) => (each.status === 'open' && isHeld(each) ? 'paused' : each.status)),
			);
		}
	});
});

/** The rules of accepting again. Each task remembers its `base`: its item as it was last accepted. */
function acceptInModel(tasks, items) {
	for (const item of items) {
		const { key, title, priority, after, ticked } = item;
		const task = tasks.get(key);
		const written = { title, priority, after };
		if (!task) tasks.set(key, { ...written, status: ticked ? 'done' : 'open', base: written });
		if (!task || task.status === 'in_progress') continue;
		if (!isFinished(task)) {
			const changed = Object.keys(written).filter((field) => written[field] !== task.base[field]);
			for (const field of changed) task[field] = written[field];
			if (ticked) task.status = 'done';
			else if (task.status === 'failed' && changed.length > 0) task.status = 'open';
		}
		task.base = written;
		if (task.status === 'done') item.ticked = true;
	}
	for (const [key, task] of tasks) {
		const isDropped = !items.some((item) => item.key === key);
		if (isDropped && !isFinished(task) && task.status !== 'in_progress') task.status = 'cancelled';
	}
}

test('accepting again follows the model, and drift is exactly what accepting would change', () => {
	const inFile = ['write', 'write', 'retitle', 'prioritise', 'order', 'move', 'drop', 'tick'];
	const inTracker = ['update', 'done', 'in_progress', 'failed', 'cancelled'];
	holds([...inFile, ...inTracker, 'accept', 'accept', 'accept'], 40, (tracker, steps) => {
		const tasks = new Map();
		let items = [];
		let [path, heading, serial] = [join(tracker.project.plansDir, 'draft-x.md'), '# Epic: X', 0];
		const render = () =>
			`${heading}\n\n## Tasks\n\n${items
				.map(
					({ key, title, priority, after, ticked }) =>
						`- [${ticked ? 'x' : ' '}] ${key} ${title}\n  - priority: ${priority}\n  - after: ${after ?? 'none'}\n`,
				)
				.join('')}`;
		const stored = () => new Map(listTasks(tracker).map((task) => [task.plan_key, task]));
		const preview = () => previewAcceptance(tracker, readPlanFiles(tracker.project)[0]);
		for (const { action, a, b } of steps) {
			const [item, other] = [items[a % items.length], items[b % items.length]];
			const task = tasks.get(item?.key);
			if (!item || action === 'write')
				items.push({ key: `T${++serial}`, title: `Task ${serial}`, priority: 2, ticked: false });
			else if (action === 'retitle') item.title = `Title ${++serial}`;
			else if (action === 'prioritise') item.priority = b % 5;
			// Only after an older task, which can close no cycle.
			else if (action === 'order')
				item.after = Number(other.key.slice(1)) < Number(item.key.slice(1)) ? other.key : undefined;
			else if (action === 'move') items = [...items.filter((each) => each !== item), item];
			else if (action === 'tick') item.ticked = true;
			else if (action === 'drop' && items.length > 1 && !items.some(({ after }) => after === item.key))
				items = items.filter((each) => each !== item);
			else if (action === 'accept') {
				const epic = applyAcceptance(tracker, preview(), { paused: false });
				[path, heading] = [join(tracker.project.root, epic.plan_file), `# Epic: X (${epic.id})`];
				acceptInModel(tasks, items);
				expect(readFileSync(path, 'utf8')).toBe(render());
				expect(hasChanges(preview())).toBe(false);
			} else if (task && inTracker.includes(action) && !isFinished(task)) {
				const { id } = stored().get(item.key);
				const isBlocked = task.after && !isFinished(tasks.get(task.after));
				if (action === 'in_progress' && isBlocked) continue;
				const edit = action === 'update' ? { priority: b % 5 } : { status: action };
				updateTask(tracker, id, edit);
				Object.assign(task, edit);
				if (action === 'done') item.ticked = true;
				expect(readFileSync(path, 'utf8')).toBe(render());
			}
			writeFileSync(path, render());

			const real = stored();
			expect(
				[...real].map(([key, { title, priority, status, blocked_by }]) => [key, title, priority, status, blocked_by]),
			).toEqual(
				[...tasks].map(([key, { title, priority, status, after }]) => [
					key,
					title,
					priority,
					status,
					after ? [real.get(after).id] : [],
				]),
			);
			expect(findDrift(tracker).length > 0).toBe(hasChanges(preview()));
		}
	});
});
