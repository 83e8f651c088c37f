// Shows runs as they go. In a terminal it has a line for each running task, and a prompt that speaks to one of them.
import type { Key } from 'node:readline';
import { join } from 'node:path';
import type { RunEvent } from '../../run/events/events.ts';
import { callsUser } from '../../run/events/notify.ts';
import { followRecording, type Recorded } from '../../run/events/recording.ts';
import type { Runner } from '../../run/runner.ts';
import type { RunningTask } from '../../run/events/state.ts';
import { errorMessage } from '../../system/errors.ts';
import { isInForeground } from '../../system/liveness.ts';
import { note, write } from '../output.ts';
import { readReply } from '../questions.ts';
import { describeCost } from '../cost.ts';
import { describeTime } from '../runs.ts';
import { cyan, dim, yellow } from '../style.ts';
import { cleanLine, truncate } from '../text.ts';
import { detailLines, showEvent, showTaskEvent } from './event-lines.ts';
import { Footer, type FooterLine } from './footer.ts';
import { Keyboard } from './keyboard.ts';

const refreshMs = 250;
const replayedLines = 40;

export class RunView {
	private readonly runner: Runner;
	private readonly runsDir: string;
	private readonly footer = new Footer();
	private readonly keyboard = new Keyboard({
		line: (text) => this.redraw(() => this.send(text)),
		key: (key) => this.press(key),
		leaving: () => this.footer.erase(),
	});
	private readonly timer: NodeJS.Timeout | undefined;
	/** The task that typed text goes to. It never changes under the user's hands. */
	private chosen: string | undefined;
	private isWatching = false;
	private watched: { runId: string; next: () => Recorded[] } | undefined;
	private readonly unseenQuestions = new Set<string>();
	private hasBegun = false;
	private isLent = false;

	constructor(runner: Runner, runsDir: string) {
		this.runner = runner;
		this.runsDir = runsDir;
		if (!this.footer.isLive) return;
		process.on('SIGCONT', this.resumed);
		this.timer = setInterval(() => {
			if (!this.isLent) this.keyboard.hold();
			this.redraw();
		}, refreshMs).unref();
	}

	show(event: RunEvent): void {
		this.hasBegun ||= event.type === 'run_started';
		if (event.type === 'question') this.unseenQuestions.add(event.task_id);
		const call = callsUser(event, this.runner.state().totals);
		if (call) this.ring(call);
		this.redraw(() =>
			'task_id' in event ? showTaskEvent(event.task_id, event, this.footer.isLive) : showEvent(event),
		);
	}

	/** The terminal's own notification, and its bell for one that has none. */
	ring(text: string): void {
		if (this.footer.isLive && this.hasBegun) write('stderr', `\x1b]9;Fuel: ${truncate(cleanLine(text), 200)}\x07\x07`);
	}

	/** Leaves the terminal to another program for a while. */
	async lend<T>(work: () => Promise<T>): Promise<T> {
		this.isLent = true;
		this.keyboard.release();
		this.footer.erase();
		return work().finally(() => (this.isLent = false));
	}

	/** Gives the text that was typed and not sent. */
	close(): string {
		clearInterval(this.timer);
		process.off('SIGCONT', this.resumed);
		this.keyboard.release();
		this.footer.erase();
		return this.keyboard.text;
	}

	// The shell has had the terminal meanwhile, and has set its modes.
	private readonly resumed = (): void => {
		this.keyboard.release();
		this.footer.forget();
	};

	private press({ name, ctrl }: Key): void {
		const ids = this.runner.state().tasks.map(({ task_id }) => task_id);
		if (name === 'tab') this.chosen = ids[(ids.indexOf(this.chosen ?? '') + 1) % ids.length];
		if (name === 'o' && ctrl) [this.isWatching, this.watched] = [!this.isWatching, undefined];
		this.redraw();
	}

	private send(text: string): void {
		const id = this.chosen;
		if (text.trim() === '') return;
		note(`${dim(`${id ?? ''}>`)} ${cleanLine(text)}`);
		if (id === undefined) return note(yellow('Not sent, as no task is running. Use `fuel tell TASK TEXT`.'));
		try {
			const reply = readReply(this.chosenTask?.question ?? null, text);
			return reply === true ? this.runner.approve(id) : this.runner.tell(id, reply);
		} catch (error) {
			return note(yellow(`Not sent: ${cleanLine(errorMessage(error))}`));
		}
	}

	private get chosenTask(): RunningTask | undefined {
		return this.runner.state().tasks.find(({ task_id }) => task_id === this.chosen);
	}

	private redraw(above?: () => void): void {
		const details = this.newDetails();
		if (above || details.length > 0) this.footer.erase();
		note(details);
		above?.();
		// In the background, the foot of the terminal is the shell's.
		if (this.isLent || !this.footer.isLive || !(this.keyboard.isHeld || isInForeground())) return this.footer.forget();
		const { tasks } = this.runner.state();
		const { text, cursor, isHeld } = this.keyboard;
		if (text === '') this.choose(tasks);
		const lines = tasks.map((task) => taskLine(task, task.task_id === this.chosen || !isHeld));
		if (!isHeld || (this.chosen === undefined && text === '')) return this.footer.draw(lines);
		const help = [
			helpFor(this.chosenTask),
			`Ctrl+O ${this.isWatching ? 'stops watching' : 'watches it'}`,
			...(tasks.length > 1 ? ['Tab takes the next task'] : []),
		];
		return this.footer.draw([...lines, { text: help.join(' · '), paint: dim }], {
			prompt: `${this.chosen ?? ''}> `,
			text,
			cursor,
		});
	}

	// A question takes the prompt once, in its turn.
	private choose(tasks: readonly RunningTask[]): void {
		const asking = tasks.find(({ task_id, question }) => question && this.unseenQuestions.has(task_id));
		const current = this.chosenTask;
		const task = current?.question ? current : (asking ?? current ?? tasks[0]);
		this.chosen = task?.task_id;
		this.unseenQuestions.delete(this.chosen ?? '');
	}

	private newDetails(): string[] {
		const task = this.chosenTask;
		const isNew = this.isWatching && task !== undefined && task.run_id !== this.watched?.runId;
		if (isNew) this.watched = { runId: task.run_id, next: followRecording(join(this.runsDir, task.run_id)) };
		const lines = (this.watched?.next() ?? []).flatMap((event) => detailLines(event) ?? []);
		return (isNew ? lines.slice(-replayedLines) : lines).map((line) => `${dim(this.chosen ?? '')}     ${line}`);
	}
}

function taskLine(task: RunningTask, isMarked: boolean): FooterLine {
	const { task_id, step, criterion, iteration, started_at, activity, question } = task;
	const place = step === 'starting' || step === 'landing' ? step : `${step} (${criterion ?? `iteration ${iteration}`})`;
	const time = describeTime((Date.now() - Date.parse(started_at)) / 1000);
	const doing = question ? `Asks: ${question.text}` : activity;
	return {
		text: [isMarked ? '▸' : ' ', task_id, place, time, describeCost(task), doing].join('  '),
		paint: question ? cyan : dim,
	};
}

function helpFor(task: RunningTask | undefined): string {
	if (task?.question?.check) return 'Type yes to take the new check, or say why not';
	if (task?.question)
		return task.question.choices.length > 0 ? 'Type a number, or your own answer' : 'Type your answer';
	return 'Type to tell it something';
}
