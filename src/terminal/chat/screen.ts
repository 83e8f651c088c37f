import { onExit } from 'signal-exit';
import { write } from '../output.ts';
import { ProcessTerminal, truncateToWidth, visibleWidth } from './pi-tui.ts';

const frameMs = 16;

/**
 * Finished lines go to the scrollback once. Only the few lines below them are redrawn, so a frame costs the same
 * however long the conversation is. The cursor rests at their top, where a resize cannot displace it.
 */
export class Screen {
	readonly terminal = new ProcessTerminal();
	private readonly view: (width: number, height: number) => string[];
	private readonly onKey: (key: string) => void;
	private finished: string[] = [];
	private timer: NodeJS.Timeout | undefined;
	private paintedAt = 0;
	private forgetExit: (() => void) | undefined;
	private readonly onStop = (): void => this.suspend(process.pid);
	// After SIGSTOP, which cannot be caught, the terminal is as the shell left it.
	private readonly onContinue = (): void => {
		this.stop();
		this.start();
	};

	constructor(view: (width: number, height: number) => string[], onKey: (key: string) => void) {
		this.view = view;
		this.onKey = onKey;
	}

	get width(): number {
		return Math.max(10, this.terminal.columns);
	}

	start(): void {
		this.terminal.start(this.onKey, () => this.update());
		this.forgetExit = onExit(() => this.stop());
		// pi-tui turns this key protocol on from a timer, which may fire after it has stopped.
		process.once('exit', () => write('stdout', '\x1b[>4;0m'));
		process.on('SIGTSTP', this.onStop).on('SIGCONT', this.onContinue);
		this.paint();
	}

	/** Leaves the terminal as it was found, with the finished lines above the cursor. */
	stop(): void {
		if (!this.forgetExit) return;
		this.forgetExit();
		this.forgetExit = undefined;
		process.off('SIGTSTP', this.onStop).off('SIGCONT', this.onContinue);
		this.draw([]);
		write('stdout', '\x1b[?25h');
		this.terminal.stop();
		// pi-tui goes back to the mode that it found, which was raw already if the question was asked at once.
		process.stdin.setRawMode(false);
	}

	/** Gives the terminal back to the shell until `fg`. A `pid` of 0 stops the whole job, as Ctrl+Z does. */
	suspend(pid: number): void {
		this.stop();
		const resume = (): void => {
			clearTimeout(unstopped);
			process.off('SIGCONT', resume);
			this.start();
		};
		// With no shell to return to, the signal is ignored.
		const unstopped = setTimeout(resume, 1000);
		process.on('SIGCONT', resume);
		process.kill(pid, 'SIGTSTP');
	}

	print(lines: readonly string[]): void {
		this.finished = this.finished.concat(lines);
		this.update();
	}

	/** Paints soon. */
	update(): void {
		this.timer ??= setTimeout(() => this.paint(), Math.max(0, this.paintedAt + frameMs - performance.now()));
	}

	paint(): void {
		clearTimeout(this.timer);
		this.timer = undefined;
		if (!this.forgetExit) return;
		const { width } = this;
		const height = Math.max(4, this.terminal.rows - 1);
		this.draw(
			this.view(width, height)
				.slice(-height)
				.map((line) => (visibleWidth(line) > width ? truncateToWidth(line, width, '…') : line)),
		);
		this.paintedAt = performance.now();
	}

	private draw(live: string[]): void {
		const above = this.finished.map((line) => `${line}\r\n`).join('');
		const back = live.length > 1 ? `\x1b[${live.length - 1}A` : '';
		this.finished = [];
		// Erasing from the second column: tmux takes an erase from the top left for a clear, and copies the screen to its history.
		const erase = '\r\x1b[C\x1b[J\r\x1b[K';
		write(
			'stdout',
			`\x1b[?2026h\x1b[?25l${erase}${above}\x1b[?7l${live.join('\x1b[0m\r\n')}\x1b[?7h${back}\r\x1b[?2026l`,
		);
	}
}
