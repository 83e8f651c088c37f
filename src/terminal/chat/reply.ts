import { markdownLines } from './pi-tui.ts';

const shownCharacters = 4000;

/** A reply as it streams in. A block is finished once the next has begun, and is never rendered again. */
export class StreamedReply {
	private text = '';
	private finishedLength = 0;

	/** Gives the Markdown that this piece finished. */
	add(piece: string): string {
		this.text += piece;
		if (!this.text.slice(-piece.length - 2).includes('\n\n')) return '';
		const open = this.text.slice(this.finishedLength);
		const done = open.slice(0, endOfFinishedBlocks(open));
		this.finishedLength += done.length;
		return done;
	}

	/** Gives the Markdown that is left. `whole` is the reply, which may not have been streamed at all. */
	end(whole = this.text): string {
		const rest = whole.startsWith(this.text.slice(0, this.finishedLength)) ? whole.slice(this.finishedLength) : whole;
		this.text = '';
		this.finishedLength = 0;
		return rest;
	}

	openLines(width: number): string[] {
		return markdownLines(this.text.slice(Math.max(this.finishedLength, this.text.length - shownCharacters)), width);
	}
}

// The last line that follows a blank one, is not indented, and lies in no code fence.
function endOfFinishedBlocks(text: string): number {
	let end = 0;
	let fence: string | undefined;
	for (const { 0: line, index } of text.matchAll(/^.+$/gm)) {
		if (!fence && /^\S/.test(line) && text.slice(Math.max(0, index - 2), index) === '\n\n') end = index;
		const marks = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
		if (marks && (!fence || (marks.startsWith(fence) && line.trim() === marks))) fence = fence ? undefined : marks;
	}
	return end;
}
