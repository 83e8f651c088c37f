// The board's four lanes: their counts, their health, and the one thing most worth saying about each.
import { basename } from 'node:path';
import type { Lane } from '../../plan/model.ts';
import { isAlive } from '../../system/liveness.ts';
import { count } from '../../system/words.ts';
import { stuckTasks } from './blocked.ts';
import type { PlanStanding } from '../plans/drift.ts';
import { runsWithStatus } from '../runs/rows.ts';
import { activeSteps } from '../runs/runs.ts';
import { needsHuman, type TaskStatus } from '../work/statuses.ts';
import { getTask, listTasks, readyTasks, type Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

export type Health = 'green' | 'yellow' | 'red';

/** As `fuel board --json` prints it. */
export interface LaneReport {
	lane: Lane;
	health: Health;
	message: string;
	/** Tasks in progress. */
	active: number;
	/** In a work lane, of the planned tasks. In an audit lane, of its tasks and of what it audits. */
	done: number;
	total: number;
	/** Unfinished tasks that were added by hand. */
	unplanned: number;
}

type Verdict = Pick<LaneReport, 'health' | 'message'>;

interface LaneCounts {
	total: number;
	done: number;
	verified: number;
	active: number;
	planned: number;
	plannedDone: number;
	unplanned: number;
}

/** An audit: how many things it looked at, how many passed, and what it says about them. */
interface Audit extends Verdict {
	passed: number;
	checked: number;
}

export function laneReports(db: Database, plans: readonly PlanStanding[]): LaneReport[] {
	const counts = countLanes(db);
	const stuck = [...stuckTasks(db).keys()];
	const activity = (lane: Lane): Verdict | undefined =>
		counts[lane].done < counts[lane].total ? (worstProblem(db, lane, stuck) ?? progress(db, lane)) : undefined;

	const workLane = (lane: Lane): LaneReport => {
		const { total, active, planned, plannedDone, unplanned } = counts[lane];
		const { health, message } = activity(lane) ?? green(total > 0 ? 'All done' : 'No tasks');
		const isUnplanned = health === 'green' && planned === 0 && unplanned > 0;
		return {
			lane,
			health: isUnplanned ? 'yellow' : health,
			message,
			active,
			done: plannedDone,
			total: planned,
			unplanned,
		};
	};
	const auditLane = (lane: Lane, audit: Audit): LaneReport => {
		const { total, done, active, unplanned } = counts[lane];
		return {
			lane,
			...combine(activity(lane), audit),
			active,
			done: done + audit.passed,
			total: total + audit.checked,
			unplanned,
		};
	};
	return [
		workLane('backend'),
		workLane('frontend'),
		auditLane('qa', auditWork(db, Object.values(counts))),
		auditLane('librarian', auditPlans(plans)),
	];
}

function countLanes(db: Database): Record<Lane, LaneCounts> {
	const rows = db.all<LaneCounts & { lane: Lane }>(
		`SELECT lane, count(*) AS total, sum(status = 'done') AS done, sum(verified) AS verified,
		sum(status = 'in_progress') AS active, count(plan_key) AS planned, sum(plan_key NOTNULL AND status = 'done') AS plannedDone,
		sum(plan_key ISNULL AND status <> 'done') AS unplanned FROM tasks WHERE status <> 'cancelled' GROUP BY lane`,
	);
	const none = { total: 0, done: 0, verified: 0, active: 0, planned: 0, plannedDone: 0, unplanned: 0 };
	const of = (lane: Lane): LaneCounts => rows.find((row) => row.lane === lane) ?? none;
	return { backend: of('backend'), frontend: of('frontend'), qa: of('qa'), librarian: of('librarian') };
}

/** What needs the user, worst first. */
function worstProblem(db: Database, lane: Lane, stuck: readonly string[]): Verdict | undefined {
	const failed = firstTaskWithStatus(db, lane, 'failed');
	if (failed) return { health: 'red', message: `${failed.stop_reason ? 'Stopped' : 'Failed'}: ${failed.title}` };
	const [behind] = db.column<string>(
		'SELECT t.title FROM json_each(?) s JOIN tasks t ON t.id = s.value WHERE t.lane = ? LIMIT 1',
		JSON.stringify(stuck),
		lane,
	);
	if (behind !== undefined) return { health: 'red', message: `Stuck behind a failure: ${behind}` };
	const inReview = firstTaskWithStatus(db, lane, 'review');
	if (inReview) return yellow(`To review: ${inReview.title}`);
	const orphan = runsWithStatus(db, 'running')
		.filter(({ owner }) => !isAlive(owner))
		.map(({ task_id }) => getTask(db, task_id))
		.find((task) => task.lane === lane && task.status === 'in_progress');
	if (orphan) return yellow(`Interrupted: ${orphan.title}`);
	const [forHuman] = readyTasks(db, { lane, labels: [needsHuman], limit: 1 });
	return forHuman && yellow(`Needs you: ${forHuman.title}`);
}

function progress(db: Database, lane: Lane): Verdict {
	for (const { task_id, role, iteration } of activeSteps(db)) {
		const task = getTask(db, task_id);
		if (task.lane === lane) return green(`[${role} ${iteration}] ${task.title}`);
	}
	const active = firstTaskWithStatus(db, lane, 'in_progress');
	if (active) return green(active.title);
	const [next] = readyTasks(db, { lane, limit: 1 });
	if (next) return green(`Ready: ${next.title}`);
	const [paused] = listTasks(db, { lane, statuses: ['paused'], limit: 1 });
	return paused ? yellow(`Paused: ${paused.title}`) : green('Waiting its turn');
}

function firstTaskWithStatus(db: Database, lane: Lane, status: TaskStatus): Task | undefined {
	const [id] = db.column<string>(
		'SELECT id FROM tasks WHERE status = ? AND lane = ? ORDER BY seq LIMIT 1',
		status,
		lane,
	);
	return id === undefined ? undefined : getTask(db, id);
}

function auditWork(db: Database, counts: readonly LaneCounts[]): Audit {
	const checked = counts.reduce((sum, { done }) => sum + done, 0);
	const passed = counts.reduce((sum, { verified }) => sum + verified, 0);
	if (passed < checked) return { checked, passed, ...yellow(`${count(checked - passed, 'task')} closed unverified`) };
	const proofs = db.column<string>(
		"SELECT count(*) || ' ' || proof FROM tasks WHERE verified AND proof NOTNULL GROUP BY proof ORDER BY proof <> 'proven', proof",
	);
	const verified = `All verified${proofs.length > 0 ? `: ${proofs.join(', ')}` : ''}`;
	return { checked, passed, ...green(checked > 0 ? verified : 'Nothing finished yet') };
}

function auditPlans(plans: readonly PlanStanding[]): Audit {
	const failing = plans.filter(({ errors }) => errors.length > 0);
	const tally = { checked: plans.length, passed: plans.length - failing.length };
	if (!failing[0]) return { ...tally, ...green(plans.length > 0 ? 'Library clean' : 'No plan files') };
	const message = `Errors in ${failing.length > 1 ? `${failing.length} plans` : basename(failing[0].file.path)}`;
	return { ...tally, health: 'red', message };
}

// While a lane's own tasks are unfinished, a clean audit must not read as "all is done".
function combine(activity: Verdict | undefined, { health, message }: Audit): Verdict {
	if (!activity) return { health, message };
	if (health === 'green') return activity;
	return activity.health === 'red' || (activity.health === 'yellow' && health === 'yellow')
		? { health: activity.health, message: `${activity.message}; ${message}` }
		: { health, message: `${message}; ${activity.message}` };
}

function green(message: string): Verdict {
	return { health: 'green', message };
}

function yellow(message: string): Verdict {
	return { health: 'yellow', message };
}
