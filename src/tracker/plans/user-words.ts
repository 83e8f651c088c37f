// What the user said and showed while planning, so that a requirement which the plan dropped can still be seen.
import { join } from 'node:path';
import { type KeptImage, readConversation } from '../../project/conversations.ts';
import type { Project } from '../../project/project.ts';
import type { Database } from '../db/database.ts';

/** As they were when the plan was last accepted. Empty for a plan that came from no conversation. */
export function userWordsOf(db: Database, epicId: string): string {
	return db.column<string | null>('SELECT user_words FROM epics WHERE id = ?', epicId)[0] ?? '';
}

/** As of the same moment. `name` is what the user's file was called. */
export function userImagesOf(db: Database, epicId: string): { name: string; path: string }[] {
	const images: KeptImage[] = JSON.parse(db.column<string>('SELECT images FROM epics WHERE id = ?', epicId)[0] ?? '[]');
	return images.map(({ name, file }) => ({ name, path: join(db.project.conversationsDir, file) }));
}

/** From the conversation about an epic, or about the draft at a path. */
export function storedUserWords(project: Project, owner: string): string | undefined {
	return readConversation(project, owner).userWords;
}
