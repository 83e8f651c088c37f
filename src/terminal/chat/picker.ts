import type { Answer, Question } from '../../session/events.ts';
import { cyan, dim } from '../style.ts';
import { cleanLine } from '../text.ts';
import { choiceLabel } from './event-lines.ts';
import { matchesKey, wrapTextWithAnsi } from './pi-tui.ts';

/** An open question's choices, for the arrow keys. */
export class Picker {
	readonly question: Question;
	private cursor: number;
	private readonly ticked = new Set<number>();

	constructor(question: Question) {
		this.question = question;
		this.cursor = question.recommended ?? 0;
	}

	get hint(): string {
		if (this.question.options.length === 0) return 'Type yes or no, or say what you would like instead';
		return this.question.multiple
			? '↑↓ move · Space selects · Enter sends · or type an answer'
			: '↑↓ move · Enter selects · or type an answer';
	}

	/** What Enter on an empty line means. */
	get choice(): Answer {
		if (this.question.options.length === 0) return { yes: false };
		return { choices: this.ticked.size > 0 ? [...this.ticked].sort((left, right) => left - right) : [this.cursor] };
	}

	/** Gives whether the key was its own. */
	handleKey(key: string): boolean {
		const { length } = this.question.options;
		if (length === 0) return false;
		if (matchesKey(key, 'up')) this.cursor = (this.cursor + length - 1) % length;
		else if (matchesKey(key, 'down')) this.cursor = (this.cursor + 1) % length;
		else if (!this.question.multiple || !matchesKey(key, 'space')) return false;
		else if (!this.ticked.delete(this.cursor)) this.ticked.add(this.cursor);
		return true;
	}

	lines(width: number, height: number): string[] {
		const { options, multiple, kind } = this.question;
		const rows = options.map(({ description }, index) => {
			const label = `${multiple ? `[${this.ticked.has(index) ? 'x' : ' '}] ` : ''}${choiceLabel(this.question, index)}`;
			// A critique's findings stand in full just above.
			const below =
				description && kind !== 'critique'
					? wrapTextWithAnsi(cleanLine(description), width - 5).map((line) => `     ${dim(line)}`)
					: [];
			const named = wrapTextWithAnsi(label, width - 2).map((line, row) =>
				index === this.cursor ? cyan(`${row === 0 ? '❯' : ' '} ${line}`) : `  ${line}`,
			);
			return [...named, ...below];
		});
		const cursorEnd = rows.slice(0, this.cursor + 1).flat().length;
		const start = Math.min(Math.max(0, cursorEnd - height), cursorEnd - (rows[this.cursor]?.length ?? 0));
		return rows.flat().slice(start, start + height);
	}
}
