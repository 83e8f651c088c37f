import { FuelError } from '../../system/errors.ts';
import { randomHex } from '../../system/files.ts';
import { listSome } from '../../system/words.ts';
import { type Epic, getEpic } from './epics.ts';
import { getTask, type Task, type TaskFilter, taskIdByKey } from './tasks.ts';
import type { Database } from '../db/database.ts';

type Kind = 'task' | 'epic';

export type Work = { kind: 'task'; task: Task } | { kind: 'epic'; epic: Epic };

const homes = {
	task: { table: 'tasks', letter: 'f', list: 'fuel tasks --all' },
	epic: { table: 'epics', letter: 'e', list: 'fuel epics' },
};

/**
 * The digits are unused by tasks and epics alike, so that an id without its letter is never ambiguous.
 * With a `seed`, every clone comes to the same id.
 */
export function newId(db: Database, kind: Kind, seed?: string): string {
	for (let attempt = 0; ; attempt++) {
		const hex = seed === undefined || attempt > 20 ? randomHex() : hashOf(`${attempt} ${seed}`);
		const isTaken = db.get(
			'SELECT 1 FROM tasks WHERE id = ? UNION ALL SELECT 1 FROM epics WHERE id = ?',
			`f-${hex}`,
			`e-${hex}`,
		);
		if (!isTaken) return `${homes[kind].letter}-${hex}`;
	}
}

// FNV-1a, folded to 24 bits. node:crypto is slow to load.
function hashOf(text: string): string {
	let hash = 0x811c9dc5;
	for (const byte of Buffer.from(text)) hash = Math.imul(hash ^ byte, 0x01000193);
	return (((hash >>> 24) ^ hash) & 0xffffff).toString(16).padStart(6, '0');
}

/** The id that a teammate's commit gives the task, which differs if it was retitled since. Call inside a transaction. */
export function addAlias(db: Database, taskId: string, alias: string): void {
	db.run('INSERT OR REPLACE INTO task_aliases VALUES (?, ?)', alias, taskId);
}

/** Takes any unique prefix of an id, with or without its letter, or `e-3fa9c1/T2`. */
export function findTask(db: Database, reference: string): Task {
	return getTask(db, resolveId(db, reference, ['task']));
}

export function findEpic(db: Database, reference: string): Epic {
	return getEpic(db, resolveId(db, reference, ['epic']));
}

export function findWork(db: Database, reference: string): Work {
	const id = resolveId(db, reference, ['task', 'epic']);
	return id.startsWith('e-') ? { kind: 'epic', epic: getEpic(db, id) } : { kind: 'task', task: getTask(db, id) };
}

/** A filter that names its epic as a user types it. */
export interface TaskQuery extends Omit<TaskFilter, 'epicId' | 'forAgent'> {
	epic?: string;
}

export function readFilter(db: Database, { epic, ...filter }: TaskQuery): TaskFilter {
	return { ...filter, epicId: epic === undefined ? undefined : findEpic(db, epic).id };
}

/** The ids that a prefix could mean: at most ten of each kind. */
export function matchIds(db: Database, reference: string, kinds: readonly Kind[]): { id: string; title: string }[] {
	const [, letter, hex] = /^(?:([ef])-)?([0-9a-f]{1,6})$/.exec(reference.trim().toLowerCase()) ?? [];
	return kinds
		.map((kind) => homes[kind])
		.filter((home) => hex !== undefined && (letter ?? home.letter) === home.letter)
		.flatMap(({ table, letter: own }) =>
			db.all(`SELECT id, title FROM ${table} WHERE id >= ? AND id < ? LIMIT 10`, `${own}-${hex}`, `${own}-${hex}g`),
		);
}

function resolveId(db: Database, reference: string, kinds: readonly [Kind, ...Kind[]]): string {
	const [, epicPart, key] = /^(.+)\/(.+)$/.exec(reference) ?? [];
	if (epicPart && key && kinds.includes('task')) {
		const epicId = resolveId(db, epicPart, ['epic']);
		const id = taskIdByKey(
			db,
			epicId,
			key.replace(/^(t|goal)/i, (letters) => letters.toUpperCase()),
		);
		if (id) return id;
		throw new FuelError('not_found', `Epic ${epicId} has no task ${key}.`, { hint: `See \`fuel show ${epicId}\`.` });
	}
	const [first, ...others] = matchIds(db, reference, kinds);
	if (first && others.length === 0) return first.id;
	if (first) {
		const candidates = [first, ...others].map(({ id, title }) => `${id} (${title})`);
		throw new FuelError('ambiguous_id', `"${reference}" matches several: ${listSome(candidates, 20)}.`, {
			hint: 'Type more of the id.',
		});
	}
	const [aliased] = db.column<string>('SELECT task_id FROM task_aliases WHERE alias = ?', reference);
	if (aliased && kinds.includes('task')) return aliased;
	const [other] = matchIds(db, reference, ['task', 'epic']);
	const mistake = other ? ` ${other.id} is ${other.id.startsWith('e-') ? 'an epic' : 'a task'}.` : '';
	throw new FuelError('not_found', `No ${kinds.join(' or ')} matches "${reference}".${mistake}`, {
		hint: /^T\d/i.test(reference)
			? `Put the epic's id before the key, as in EPIC/${reference}. See \`fuel epics\`.`
			: `See \`${homes[kinds[0]].list}\`.`,
	});
}
