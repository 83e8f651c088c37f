// A plan's record of the work: its ticks, its Progress Log and its notes.
import { noteSections } from './model.ts';
import { parsePlan } from './parse.ts';
import { appendNotes, notesIn, setTicks } from './write/edit.ts';

/** `2026-03-01 T2: What landed`, `2026-03-01 T2 stopped: Why` or `2026-03-01 T2 undone: Title`. */
export interface LogEntry {
	date: string;
	key: string;
	event: 'landed' | 'stopped' | 'undone';
	text: string;
}

export function readLogEntry(note: string): LogEntry | undefined {
	const [, date, key = '', event, text = ''] =
		/^(\d{4}-\d\d-\d\d) ([\w.-]+)(?: (stopped|undone))?: ?(.*)/.exec(note) ?? [];
	return date ? { date, key, event: event === 'stopped' || event === 'undone' ? event : 'landed', text } : undefined;
}

export function writeLogEntry({ date, key, event, text }: LogEntry): string {
	return `${date.slice(0, 10)} ${key}${event === 'landed' ? '' : ` ${event}`}: ${text}`;
}

export function logOf(text: string): LogEntry[] {
	return notesIn(text, 'Progress Log').flatMap((note) => readLogEntry(note) ?? []);
}

/** Adds the ticks and notes that another version of the plan has. */
export function withProgressOf(text: string, other: string): string {
	if (other === text || other === '') return text;
	const itemsOf = (source: string): { key?: string; title: string; done: boolean }[] => {
		const { tasks, criteria } = parsePlan(source);
		return [...tasks, ...criteria];
	};
	const ticked = new Set(itemsOf(other).flatMap(({ key, title, done }) => (done ? `${key} ${title}` : [])));
	const keys = itemsOf(text).flatMap(({ key, title }) => (key && ticked.has(`${key} ${title}`) ? key : []));
	const sections = new Set(
		parsePlan(other).sections.flatMap(({ name }) => noteSections.find((one) => one === name) ?? []),
	);
	return [...sections].reduce(
		(edited, name) => {
			const known = new Set(notesIn(text, name).map(gistOf));
			return appendNotes(
				edited,
				name,
				notesIn(other, name).filter((note) => !known.has(gistOf(note))),
			);
		},
		setTicks(text, new Map(keys.map((key) => [key, true]))),
	);
}

/** What is left of a note whatever a formatter does to it. */
export function gistOf(note: string): string {
	return note.replace(/[\s\\*_\0-\x1f]/g, '');
}

export function hasSameWording(left: string, right: string): boolean {
	return left === right || parsePlan(left).wording === parsePlan(right).wording;
}
