// The lines at the foot of a terminal that are drawn again as things change, while other text scrolls by above.
import { isTerminal, write } from '../output.ts';
import type { Paint } from '../style.ts';
import { cleanLine, truncate, widthOf } from '../text.ts';

export interface FooterLine {
	text: string;
	paint: Paint;
}

export interface Typing {
	prompt: string;
	text: string;
	cursor: number;
}

export function isLive(): boolean {
	return isTerminal('stderr') && process.env.TERM !== 'dumb';
}

export class Footer {
	readonly isLive = isLive();
	private rows = 0;
	private drawn = '';

	erase(): void {
		if (this.drawn) write('stderr', this.erasure());
		this.forget();
	}

	/** For when the cursor has moved on, as after Ctrl+Z. */
	forget(): void {
		[this.rows, this.drawn] = [0, ''];
	}

	/** Each line keeps to one row, so that it can be counted. The last lines stay when there is no room for all. */
	draw(lines: FooterLine[], typing?: Typing): void {
		if (!this.isLive) return;
		const [width, height] = [(process.stderr.columns || 80) - 1, process.stderr.rows || 24];
		const shown = lines
			.slice(-Math.max(1, height - 2))
			.map(({ text, paint }) => `${paint(truncate(cleanLine(text), width))}\n`);
		const text = shown.join('') + (typing ? inputRow(typing, width) : '');
		if (text === this.drawn) return;
		write('stderr', (this.drawn ? this.erasure() : '') + text);
		[this.rows, this.drawn] = [shown.length, text];
	}

	private erasure(): string {
		return `\r${this.rows > 0 ? `\x1b[${this.rows}A` : ''}\x1b[J`;
	}
}

// A long text scrolls sideways, so that the cursor stays in view.
function inputRow({ prompt, text, cursor }: Typing, width: number): string {
	const before = Array.from(cleanLine(text.slice(0, cursor))).slice(-width);
	while (before.length > 0 && widthOf(prompt + before.join('')) >= width) before.shift();
	const left = prompt + before.join('');
	return `${truncate(left + cleanLine(text.slice(cursor, cursor + width)), width)}\x1b[${widthOf(left) + 1}G`;
}
