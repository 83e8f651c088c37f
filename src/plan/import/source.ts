// The one structure that every importer yields. It may be wrong in any way that the file is: `linkTasks` mends it.
import { FuelError } from '../../system/errors.ts';
import { listSome } from '../../system/words.ts';
import { limits, type TaskContent } from '../model.ts';
import type { PlanDraft } from '../write/render.ts';

export const importLimits = { bytes: 64 * 1024 * 1024, dependencies: 250_000, cycles: 1000 };

/** A plan can hold these. */
export type TaskState = 'open' | 'done' | 'cancelled' | 'paused';

export interface SourceTask extends Partial<Omit<TaskContent, 'title' | 'done' | 'after'>> {
	/** As the file names it. Empty for a task with no number. */
	id: string;
	title: string;
	state: TaskState;
	/** The file's word for a state that becomes `open`, such as in-progress. */
	lostState?: string;
	/** A label that says which task this is when the file is imported again. */
	identity?: string;
	line?: number;
	/** The ids that the file says it depends on. */
	after: string[];
	/** What it comes after by its place in the file. */
	follows?: SourceTask[];
	parent?: SourceTask;
}

export interface SourcePlan extends Pick<PlanDraft, 'title' | 'id' | 'mode' | 'created' | 'criteria'> {
	/** Tells it from the file's other plans, and from another plan that later takes the same file name. */
	name: string;
	prose: string;
	/** A Fuel plan whose notes it takes over. */
	notesFrom?: string;
	tasks: SourceTask[];
}

/** Something that was not carried over as it stood. */
export interface ImportNote {
	code: string;
	line: number | null;
	message: string;
	/** For a note about many, all of them. */
	items: readonly string[];
}

export interface Source {
	plans: SourcePlan[];
	notes: ImportNote[];
}

export interface SourceFile {
	/** From the project's root, or the bare name of a file elsewhere. */
	name: string;
	/** For a title, where the file has none. */
	folder: string;
	/** With plain line ends. */
	text: string;
}

export function noteOf(code: string, message: string, line?: number): ImportNote {
	return { code, line: line ?? null, message, items: [] };
}

/** One note for many of a kind, or none. */
export function noteOfAll(code: string, what: string, names: readonly string[]): ImportNote[] {
	return names.length > 0
		? [{ ...noteOf(code, `${what} (${names.length}): ${listSome(names, 16)}`), items: names }]
		: [];
}

export function broken(file: SourceFile, line: number, cause: string): FuelError {
	return new FuelError('bad_import', `${file.name}:${line}: ${cause}`, {
		hint: 'Nothing was imported. Fix the file and try again.',
	});
}

export function importLimitError(what: string): FuelError {
	return new FuelError('import_limit', `An import may have at most ${what}.`, {
		hint: 'Nothing was imported. Split the file and import the parts.',
	});
}

export function limitTasks(amount: number): void {
	if (amount > limits.items) throw importLimitError(`${limits.items} tasks`);
}

export function limitDependencies(amount: number): void {
	if (amount > importLimits.dependencies) throw importLimitError(`${importLimits.dependencies} dependencies`);
}

/** Reads the status words of any tracker. */
export function readState(status: string | null | undefined): Pick<SourceTask, 'state' | 'lostState'> {
	const word = (status ?? '').trim().toLowerCase();
	if (/^(done|closed|completed?)$/.test(word)) return { state: 'done' };
	if (/^cancell?ed$/.test(word)) return { state: 'cancelled' };
	if (/^(deferred|paused)$/.test(word)) return { state: 'paused' };
	return /^(|open|pending|to ?do|not started|planned)$/.test(word)
		? { state: 'open' }
		: { state: 'open', lostState: word };
}

export function isSettled({ state }: SourceTask): boolean {
	return state === 'done' || state === 'cancelled';
}

/** Joins the parts that have text. A part may have a label. */
export function paragraphs(...parts: (string | null | undefined | [string, string | null | undefined])[]): string {
	return parts
		.map((part) => (Array.isArray(part) ? part[1]?.trim() && `${part[0]}:\n\n${part[1].trim()}` : part?.trim()))
		.filter(Boolean)
		.join('\n\n');
}
