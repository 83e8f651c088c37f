// What the user said while planning, so that a requirement which the plan dropped can still be seen.
import { readFileSync } from 'node:fs';
import type { Project } from '../../project/project.ts';
import { conversationFile } from '../accept/plan-file.ts';
import type { Database } from '../db/database.ts';

/** As they were when the plan was last accepted. Empty for a plan that came from no conversation. */
export function userWordsOf(db: Database, epicId: string): string {
	return db.column<string | null>('SELECT user_words FROM epics WHERE id = ?', epicId)[0] ?? '';
}

/** From the conversation about an epic, or about the draft at a path. */
export function storedUserWords(project: Project, owner: string): string | undefined {
	try {
		const words: unknown = JSON.parse(readFileSync(conversationFile(project, owner), 'utf8')).user_words;
		return typeof words === 'string' ? words : undefined;
	} catch {
		// A plan needs no conversation, and resuming reports one that is damaged.
		return undefined;
	}
}
