/** Edits text by line number. Lines keep their own endings, and numbers refer to the original text throughout. */
export class LineEditor {
	private readonly lines: string[];
	private readonly insertions = new Map<number, string[]>();
	private readonly removed = new Set<number>();
	private readonly newline: string;
	private readonly endsOpen: boolean;

	constructor(text: string) {
		this.newline = /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
		this.endsOpen = /[^\r\n]/.test(text.slice(-1));
		this.lines = (this.endsOpen ? text + this.newline : text).match(/[^\r\n]*(?:\r\n|\r|\n)/g) ?? [];
	}

	get length(): number {
		return this.lines.length;
	}

	/** Without its ending. Empty past either end. */
	get(line: number): string {
		return (this.lines[line - 1] ?? '').replace(/[\r\n]+$/, '');
	}

	set(line: number, text: string): void {
		this.lines[line - 1] = text + (this.lines[line - 1] ?? '').slice(this.get(line).length);
	}

	/** Line 0 is the top. */
	insertAfter(line: number, texts: readonly string[]): void {
		this.insertions.set(line, [...(this.insertions.get(line) ?? []), ...texts]);
	}

	remove(line: number, endLine = line): void {
		for (let current = line; current <= endLine; current++) this.removed.add(current);
	}

	isBlank(line: number): boolean {
		return this.get(line).trim() === '';
	}

	toString(): string {
		const insertedAfter = (line: number): string =>
			this.insertions
				.get(line)
				?.map((text) => text + this.newline)
				.join('') ?? '';
		const body = this.lines.map((text, index) => (this.removed.has(index + 1) ? '' : text) + insertedAfter(index + 1));
		const whole = insertedAfter(0) + body.join('');
		// A file that had no final newline still has none.
		return this.endsOpen ? whole.slice(0, whole.endsWith('\r\n') ? -2 : -1) : whole;
	}
}
