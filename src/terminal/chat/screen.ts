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
		this.paint();
	}

	/** Leaves the terminal as it was found, with the finished lines above the cursor. */
	stop(): void {
		if (!this.forgetExit) return;
		this.forgetExit();
		this.forgetExit = undefined;
		this.draw([]);
		write('stdout', '\x1b[?25h');
		this.terminal.stop();
		// pi-tui goes back to the mode that it found, which was raw already if the question was asked at once.
		process.stdin.setRawMode(false);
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
