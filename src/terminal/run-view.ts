// Shows runs as they go: a line for each thing that happened and, in a terminal, a live line for each running task.
import { shortHash } from '../system/git.ts';
import type { Limits } from '../project/config/run.ts';
import { count } from '../system/words.ts';
import type { RunEvent, TaskEvent } from '../run/events.ts';
import type { Runner } from '../run/runner.ts';
import { describeProof } from '../tracker/work/proofs.ts';
import { epicEnding } from './epic.ts';
import { isTerminal, note, print, write } from './output.ts';
import { questionLines } from './questions.ts';
import { describeCost, describeStatus, describeTime, runPaints, describeStep } from './runs.ts';
import { bold, dim, green, red, yellow } from './style.ts';
import { clean, cleanLine, truncate } from './text.ts';
import { tally } from './work.ts';

export class RunView {
	private readonly runner: Runner;
	private readonly isLive = isTerminal('stderr') && process.env.TERM !== 'dumb';
	private readonly timer = this.isLive ? setInterval(() => this.redraw(), 1000).unref() : undefined;
	private drawn = 0;
	private isLent = false;

	constructor(runner: Runner) {
		this.runner = runner;
	}

	show(event: RunEvent): void {
		this.redraw(() => {
			if ('task_id' in event) showTaskEvent(event.task_id, event, this.isLive);
			else showEvent(event);
		});
	}

	/** Leaves the terminal to another program for a while. */
	async lend<T>(work: () => Promise<T>): Promise<T> {
		this.isLent = true;
		this.redraw();
		return work().finally(() => (this.isLent = false));
	}

	close(): void {
		clearInterval(this.timer);
		this.redraw();
	}

	private redraw(above?: () => void): void {
		if (this.drawn > 0) write('stderr', `\r\x1b[${this.drawn}A\x1b[J`);
		this.drawn = 0;
		above?.();
		if (!this.isLive || this.isLent) return;
		const [columns, rows] = [process.stderr.columns || 80, process.stderr.rows || 24];
		const lines = this.runner
			.state()
			.tasks.slice(0, rows - 2)
			.map((task) => {
				const { task_id, step, criterion, iteration, started_at, activity } = task;
				const place =
					step === 'starting' || step === 'landing' ? step : `${step} (${criterion ?? `iteration ${iteration}`})`;
				const time = describeTime((Date.now() - Date.parse(started_at)) / 1000);
				const line = ['▸', task_id, place, time, describeCost(task), activity].join('  ');
				return dim(truncate(cleanLine(line), columns - 1));
			});
		note(lines);
		this.drawn = lines.length;
	}
}

function showEvent(event: Exclude<RunEvent, { task_id: string }>): void {
	switch (event.type) {
		case 'started':
			return note([
				...event.agents.map(({ name, program, payer }) => cleanLine(`Agent ${name}: ${program}, paid by ${payer}.`)),
				`Budget: ${describeLimits(event.budget.task)} a task; ${describeLimits(event.budget.consume)} in all.`,
				`Work lands on ${cleanLine(event.branch)}${event.jobs > 1 ? `, from up to ${event.jobs} tasks at once` : ''}.`,
			]);
		case 'warning':
			return note(yellow(cleanLine(event.message)));
		case 'idle':
			return note(
				[event.message, event.watching ? 'Waiting for more. Press Ctrl+C to stop.' : event.hint].filter(
					(line) => line !== null,
				),
			);
		case 'epic_finished':
			return print(['', ...epicEnding(event), '']);
		case 'finished': {
			const { landed, review, stopped, stop_reason } = event;
			if (stop_reason) note(red(`Stopped (${stop_reason}): this command used its budget. Run it again to go on.`));
			return print(`${tally({ landed, review, stopped }) || 'No task finished'}. Spent: ${describeCost(event)}.`);
		}
	}
}

function showTaskEvent(id: string, event: TaskEvent & { run_id: string }, isLive: boolean): void {
	const line = (text: string): void => note(`${dim(id)}   ${text}`);
	switch (event.type) {
		case 'run_started':
			return note(
				`${id} ${bold(cleanLine(event.title))} ${dim(`(${event.resumed ? 'resuming ' : ''}${event.run_id})`)}`,
			);
		case 'step_started':
			return isLive
				? undefined
				: line(
						`${event.role.padEnd(5)} started, iteration ${event.iteration}${event.criterion ? `, ${event.criterion}` : ''}`,
					);
		case 'check_finished':
			return line(
				`${event.passed ? green('✓') : red('✗')} ${cleanLine(event.command)}${event.passed ? '' : ` (${event.result})`}`,
			);
		case 'proof':
			return line((event.proof === 'none' ? yellow : green)(`Proof ${cleanLine(describeProof(event))}`));
		case 'step_finished': {
			const { text, paint } = describeStep(event);
			const summary = event.status === 'ok' ? ` ${truncate(cleanLine(event.summary ?? ''), 200)}` : '';
			return line(
				`${event.role.padEnd(5)} ${paint(text)} ${dim(`(${describeTime(event.seconds)}, ${describeCost(event)})`)}${summary}`,
			);
		}
		case 'waiting':
			return line(yellow(`${cleanLine(event.message)} Waiting until ${new Date(event.until).toLocaleString()}.`));
		case 'finding':
			return line(yellow(cleanLine(event.message)));
		case 'landed':
			return event.criterion === null
				? undefined
				: line(green(`${event.criterion} landed as ${shortHash(event.commit)}.`));
		case 'run_finished': {
			const paint = runPaints[event.status];
			const message = clean(event.message);
			const outcome = event.status === 'landed' ? paint(message) : `${paint(describeStatus(event))}: ${message}`;
			print(`${id} ${outcome} ${dim(`(${describeTime(event.seconds)}, ${describeCost(event)})`)}`);
			if (event.question) note(questionLines(event.question).map((text) => `${' '.repeat(id.length)} ${text}`));
			return note(event.hint === null ? [] : `${' '.repeat(id.length)} ${cleanLine(event.hint)}`);
		}
		default:
			return undefined;
	}
}

function describeLimits({ iterations, minutes, usd }: Limits): string {
	return `${count(iterations, 'iteration')}, ${count(minutes, 'minute')} and $${usd}`;
}
