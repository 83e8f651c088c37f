import { constants } from 'node:os';
import { loadUntrustedConfig } from '../project/config/load.ts';
import { passOver } from '../run/history.ts';
import { candidates, forecast, requireTasks } from '../run/choice.ts';
import { retryTasks } from '../tracker/runs/claims.ts';
import type { RunEvent } from '../run/events/events.ts';
import { Runner, type RunResult } from '../run/runner.ts';
import { endByHangUp, isTerminal, note, print, printJson } from '../terminal/output.ts';
import { readReply } from '../terminal/questions.ts';
import { isLive } from '../terminal/run/footer.ts';
import { drainKeyboard, hasKeyboard } from '../terminal/run/keyboard.ts';
import { RunView } from '../terminal/run/view.ts';
import { cleanLine } from '../terminal/text.ts';
import { forecastLines } from '../terminal/runs.ts';
import type { Database } from '../tracker/db/database.ts';
import { requireReady, whyIdle } from '../tracker/work/readiness.ts';
import { usageError } from '../system/errors.ts';
import { approveCheck, tellTask } from '../tracker/runs/tell.ts';
import { findEpic, findTask } from '../tracker/work/ids.ts';
import type { Task } from '../tracker/work/tasks.ts';
import { BatchRecorder } from './batch-record.ts';
import { command, type Invocation } from './cli/command.ts';
import { detach, reportBeginning } from './detach.ts';
import { noSandbox } from './options.ts';
import { whilePushing } from './pull-requests/push-each.ts';
import { printResults, printTask } from './results.ts';
import { requireConsent } from './setup/consent.ts';
import { offeringSettings } from './setup/offer.ts';
import { verify } from './verify.ts';

export const running = {
	agent: { value: 'NAME', help: 'Use this agent for every step' },
	branch: { value: 'NAME', help: 'Land the epic on this branch from now on, which Fuel makes' },
	review: { help: 'Hold verified work for `fuel land` instead of landing it' },
	'max-iterations': { value: 'N', range: { min: 1 }, help: 'Iterations for each task; the default is 3' },
	'max-minutes': {
		value: 'N',
		range: { min: 0.01, max: 10_080, fractional: true },
		help: 'Minutes for this whole command',
	},
	'max-usd': { value: 'N', range: { min: 0.01, fractional: true }, help: 'Dollars for this whole command' },
	'skip-baseline': { help: "Go on even if the project's checks already fail" },
	...noSandbox,
	'dry-run': { help: 'Show what would run, and run nothing' },
} as const;

const aboutRuns = 'Its commands run in a sandbox. With --json, each line is an event.';

export const group = 'Run';

export const commands = [
	command({
		name: 'go',
		summary: 'Take one ready task through plan, do, check and act, and land it',
		details: `It takes the next ready task unless you name one. ${aboutRuns}`,
		args: { task: { optional: true, complete: 'task' } },
		options: running,
		examples: ['fuel go', 'fuel go f-3fa9c1 --review'],
		writes: true,
		run(invocation) {
			const { args, options } = invocation;
			if (!options['dry-run']) return withRunner(invocation, (runner) => runner.go(args.task));
			return showForecast(invocation, undefined, (db) => {
				const task = args.task === undefined ? candidates(db, undefined)[0] : findTask(db, args.task);
				if (task) requireReady(db, task, { forAgent: true });
				return task ? [[task]] : [];
			});
		},
	}),

	command({
		name: 'consume',
		summary: 'Run tasks until none is ready',
		details: `The exit code is 1 if a task stopped. ${aboutRuns}`,
		options: {
			epic: { short: 'e', value: 'EPIC', complete: 'epic', help: 'Only the tasks of this epic' },
			jobs: {
				short: 'j',
				value: 'N',
				range: { min: 1, max: 64 },
				help: 'Run up to N tasks at once; the default is 1',
			},
			watch: { help: 'Keep waiting for more ready tasks' },
			detach: { help: 'Run in the background, so that you can close the terminal' },
			push: { help: "Push an epic's own branch after each task" },
			...running,
		},
		examples: ['fuel consume --dry-run', 'fuel consume --epic e-3fa9c1 --jobs 4 --max-usd 20 --detach'],
		writes: true,
		run(invocation) {
			const { epic, jobs, watch, push, 'dry-run': isDryRun } = invocation.options;
			if (isDryRun) return showForecast(invocation, epic, forecast);
			if (invocation.options.detach) return detach(invocation);
			return withRunner(invocation, (runner, warn) => {
				const consume = (): Promise<RunResult> => runner.consume({ epic, jobs, watch });
				return push ? whilePushing(invocation, runner, warn, consume) : consume();
			});
		},
	}),

	command({
		name: 'land',
		summary: 'Land a task that waits in review',
		details: 'No model is called. The checks run again if its branch or yours has moved.',
		args: { task: { complete: 'task' } },
		options: noSandbox,
		examples: ['fuel land f-3fa9c1'],
		writes: true,
		run(invocation) {
			return withRunner(invocation, (runner) => runner.land(invocation.args.task), true);
		},
	}),

	verify,

	command({
		name: 'retry',
		summary: 'Reopen a task that stopped, with a fresh budget',
		details: 'Its next run starts from the work on its branch. A task in review can be sent back in the same way.',
		args: { ids: { multiple: true, complete: 'task' } },
		options: { note: { value: 'TEXT', help: 'Advice for every step of its next runs' } },
		examples: ['fuel retry f-3fa9c1 --note "Use the clock in src/time.ts"'],
		writes: true,
		run(invocation) {
			const { args, options, tracker, json } = invocation;
			const tasks = tracker.use((db) => {
				const ids = new Set(args.ids.map((reference) => findTask(db, reference).id));
				return retryTasks(db, [...ids], options.note?.trim());
			});
			printResults(
				tasks.map((task) => ({ kind: 'task', task })),
				{ verb: 'Reopened' },
				invocation,
			);
			const ready = tasks.filter((task) => task.ready);
			if (!json && ready[0]) note(`Next: ${ready.length === 1 ? `fuel go ${ready[0].id}` : 'fuel consume'}`);
		},
	}),

	command({
		name: 'tell',
		summary: 'Say something to a task, or answer its question',
		details:
			'A running step gets it at once, and an open task keeps it for its run. A task that failed or is in review is reopened with it. Nothing is unpaused. A number answers a question with that choice.',
		args: { task: { complete: 'task' }, text: { optional: true, multiple: true } },
		options: { yes: { help: 'Approve the check that the task proposes' } },
		examples: ['fuel tell f-3fa9c1 "Use the clock in src/time.ts"', 'fuel tell f-3fa9c1 --yes'],
		writes: true,
		run({ args, options, tracker, json }) {
			const text = args.text.join(' ');
			if (options.yes === text.length > 0) throw usageError('`fuel tell` needs either TEXT or --yes.');
			const task = tracker.use((db) => {
				const { id, question } = findTask(db, args.task);
				const reply = options.yes ? true : readReply(question, text);
				return reply === true ? approveCheck(db, id) : tellTask(db, id, reply);
			});
			printTask(task, 'Told', json);
			if (json) return;
			const next = task.ready
				? `Next: fuel go ${task.id}`
				: `It is ${task.status === 'open' ? 'blocked' : task.status}, and keeps this for its run.`;
			if (task.status !== 'in_progress') note(next);
		},
	}),
];

type Options = Invocation<{ options: typeof running }>['options'];
type Caller = Invocation & { options: Partial<Options>; callsAtEnd?: boolean };
type Work = (runner: Runner, warn: (message: string) => void) => Promise<Pick<RunResult, 'ok'>>;

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Gives the exit code. The first signal ends the work in order, and a second ends it at once. */
export function withRunner(caller: Caller, work: Work, isByHand = false): Promise<number> {
	return offeringSettings(caller, () => runOnce(caller, work, isByHand));
}

async function runOnce(
	{ cwd, project, tracker, json, options, callsAtEnd }: Caller,
	work: Work,
	isByHand: boolean,
): Promise<number> {
	await requireConsent(project, { json });
	const runner: Runner = new Runner({
		cwd,
		env: process.env,
		canAsk: !json && isLive() && hasKeyboard(),
		callsAtEnd,
		agent: options.agent,
		branch: options.branch,
		review: options.review,
		skipBaseline: options['skip-baseline'],
		maxIterations: options['max-iterations'],
		maxMinutes: options['max-minutes'],
		maxUsd: options['max-usd'],
		lendTerminal:
			isByHand && !json && isTerminal('stdin') ? (borrower) => view?.lend(borrower) ?? borrower() : undefined,
	});
	const view = json ? undefined : new RunView(runner, project.runsDir);
	const show = (event: RunEvent): unknown => (view ? view.show(event) : event.type !== 'spent' && printJson(event));
	const record = new BatchRecorder(tracker);
	for (const listener of [(event: RunEvent) => record.hear(event), show, reportBeginning]) runner.subscribe(listener);
	let signalCode: number | undefined;
	const onSignal = (name: NodeJS.Signals): void => {
		if (signalCode !== undefined && name === 'SIGINT') process.exit(signalCode);
		signalCode ??= 128 + constants.signals[name];
		view?.show({ type: 'warning', message: 'Stopping. The next run goes on from the last finished step.' });
		runner.stop();
	};
	for (const name of signals) process.on(name, onSignal);
	if (isTerminal()) endByHangUp();
	try {
		const { ok } = await work(runner, (message) => show({ type: 'warning', message }));
		return signalCode ?? (ok ? 0 : 1);
	} catch (error) {
		view?.ring('The work has stopped.');
		record.fail(error);
		throw error;
	} finally {
		record.end();
		const unsent = cleanLine((view?.close() ?? '') + (await drainKeyboard())).trim();
		if (unsent) note(`Not sent: ${unsent}`);
		for (const name of signals) process.off(name, onSignal);
	}
}

async function showForecast(
	{ tracker, project, json }: Invocation,
	epic: string | undefined,
	choose: (db: Database, epicId: string | undefined) => Task[][],
): Promise<void> {
	const config = loadUntrustedConfig(project);
	const landed = await passOver(tracker, process.env);
	if (!json && landed.length > 0) note(landed);
	tracker.use((db) => {
		requireTasks(db);
		const epicId = epic === undefined ? undefined : findEpic(db, epic).id;
		const waves = choose(db, epicId);
		if (json) return printJson(waves.flatMap((tasks, index) => tasks.map((task) => ({ ...task, wave: index + 1 }))));
		if (waves.length > 0) return print(forecastLines(waves, config.verify));
		const { message, hint } = whyIdle(db, epicId);
		return note(hint ? [message, hint] : message);
	});
}
