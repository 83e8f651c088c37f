// A Markdown file from which importers take tasks. What they leave is the plan's text.
import { basename } from 'node:path';
import { oneLine } from '../../../system/words.ts';
import { type Block, parseBlocks } from '../../syntax/blocks.ts';
import { dedent } from '../../syntax/item.ts';
import { type LineRange, limits } from '../../model.ts';
import { conflictMarkers } from '../../parse.ts';
import { mendFences } from './fences.ts';
import { statementsLeft } from './statements.ts';
import { broken, type ImportNote, type Source, type SourceFile, type SourceTask, importLimitError } from '../source.ts';

export class SourceDocument {
	readonly file: SourceFile;
	readonly blocks: Block[];
	readonly lines: string[];
	readonly notes: ImportNote[] = [];
	private readonly taken = new Set<number>();
	private readonly read = new Set<number>();

	constructor(file: SourceFile) {
		if (file.text.length > limits.planBytes) throw importLimitError(`${limits.planBytes / 2 ** 20} MB of Markdown`);
		const { blocks, lines, excess } = parseBlocks(mendFences(file.text));
		if (excess) throw broken(file, excess.line, excess.message);
		const [conflict] = conflictMarkers(blocks, lines);
		if (conflict) throw broken(file, conflict.line, conflict.message);
		this.file = file;
		this.blocks = blocks;
		this.lines = lines;
	}

	/** The text of those lines that nothing has taken yet. */
	take({ line, endLine }: LineRange): string {
		const lines: string[] = [];
		for (let current = line; current <= endLine; current++) {
			if (!this.taken.has(current)) lines.push(this.lines[current - 1] ?? '');
			this.taken.add(current);
		}
		return dedent(lines);
	}

	/** The text of lines whose statements are used, and which stay in the plan's text. */
	consult({ line, endLine }: LineRange): string {
		for (let current = line; current <= endLine; current++) this.read.add(current);
		return this.lines.slice(line - 1, endLine).join('\n');
	}

	isRead(line: number): boolean {
		return this.taken.has(line) || this.read.has(line);
	}

	toSource(tasks: SourceTask[]): Source {
		if (tasks.length === 0) return { plans: [], notes: this.notes };
		const heading = this.blocks.find(
			({ type, level, line }) => type === 'heading' && level === 1 && !this.taken.has(line),
		);
		if (heading) this.take(heading);
		const own = oneLine(heading?.text.slice(0, 400) ?? '').replace(
			/^(implementation (plan|tasks)|tasks|plan)\s*($|[:：]|[-–—] )\s*| implementation plan$/gi,
			'',
		);
		const name = basename(this.file.name).replace(/\.\w+$/, '');
		const title = own || (/^(tasks|plan|stdin)$/i.test(name) ? this.file.folder : name);
		this.notes.push(...statementsLeft(this, tasks));
		const prose = this.take({ line: this.blocks[0]?.line ?? 1, endLine: this.lines.length });
		return { plans: [{ name: own, title, prose, tasks }], notes: this.notes };
	}
}
