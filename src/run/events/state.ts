// What a runner is doing, as its events add up.
import { addCost, type Cost, type StepRole } from '../../tracker/runs/runs.ts';
import type { TaskQuestion } from '../../tracker/work/tasks.ts';
import type { RunEvent, TaskEvent, Totals } from './events.ts';

export interface RunningTask extends Cost {
	task_id: string;
	run_id: string;
	title: string;
	started_at: string;
	step: 'starting' | StepRole | 'landing';
	iteration: number;
	criterion: string | null;
	/** The tool call or command that is under way, or what it waits for. */
	activity: string;
	/** What it waits for an answer to. */
	question: TaskQuestion | null;
}

export interface RunnerState {
	status: 'idle' | 'running' | 'stopping';
	tasks: readonly RunningTask[];
	/** Of the call that is under way, or else of the last one. */
	totals: Totals;
}

const noCost = { cost_usd: 0, input_tokens: 0, output_tokens: 0 };

export const idleState: RunnerState = {
	status: 'idle',
	tasks: [],
	totals: { landed: 0, review: 0, unproven: 0, stopped: 0, stop_reason: null, ...noCost },
};

export function stateAfter(state: RunnerState, event: RunEvent): RunnerState {
	const totals = totalsAfter(state.totals, event);
	if (!('task_id' in event)) return { ...state, totals };
	const { task_id, run_id } = event;
	if (event.type === 'run_started') {
		const start = { step: 'starting', iteration: 0, criterion: null, activity: '', question: null, ...noCost } as const;
		const task = { task_id, run_id, title: event.title, started_at: new Date().toISOString(), ...start };
		return { ...state, tasks: [...state.tasks, task] };
	}
	const tasks = state.tasks
		.filter((task) => task.run_id !== run_id || event.type !== 'run_finished')
		.map((task) => (task.run_id === run_id ? { ...task, activity: '', ...changeOf(task, event) } : task));
	return { ...state, tasks, totals };
}

function changeOf(task: RunningTask, event: TaskEvent): Partial<RunningTask> {
	switch (event.type) {
		case 'step_started':
			return { step: event.role, iteration: event.iteration, criterion: event.criterion };
		case 'spent':
			return { ...addCost(task, event), activity: task.activity };
		case 'activity':
			return { activity: event.text };
		case 'waiting':
			return { activity: 'Waiting to try again' };
		case 'question':
			return { question: event.question };
		case 'answered':
			return { question: null };
		case 'landing':
			return { step: 'landing' };
		default:
			return {};
	}
}

function totalsAfter(totals: Totals, event: RunEvent): Totals {
	if (event.type === 'step_finished') return { ...totals, ...addCost(totals, event) };
	if (event.type === 'finished') return { ...totals, stop_reason: event.stop_reason };
	if (event.type !== 'run_finished') return totals;
	if (event.status === 'review' && event.stop_reason)
		return { ...totals, review: totals.review + 1, unproven: totals.unproven + 1 };
	const name = event.status === 'stop' || event.status === 'error' ? 'stopped' : event.status;
	return name === 'landed' || name === 'review' || name === 'stopped'
		? { ...totals, [name]: totals[name] + 1 }
		: totals;
}
