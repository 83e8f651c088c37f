// Where a planning conversation is stored, and the little that others read of it.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Project } from './project.ts';

/** An image that the user gave the planner. */
export interface KeptImage {
	/** The name of the user's file. */
	name: string;
	/** The name of Fuel's copy, in the folder of conversations. */
	file: string;
}

export interface PlanningUsage {
	costUsd: number;
	inputTokens: number;
	outputTokens: number;
}

/** Where the conversation about an epic, or about the draft at a path, is stored. */
export function conversationFile(project: Project, epicIdOrPath: string): string {
	return join(project.conversationsDir, `${basename(epicIdOrPath).replace(/\.md$/i, '')}.json`);
}

/** That file, and the planner's transcript beside it. */
export function conversationFiles(project: Project, epicIdOrPath: string): [conversation: string, transcript: string] {
	const path = conversationFile(project, epicIdOrPath);
	return [path, `${path}l`];
}

/** It is checked by hand, as quick commands load no zod. */
export function readConversation(
	project: Project,
	epicIdOrPath: string,
): { userWords?: string; images?: KeptImage[]; usage?: PlanningUsage } {
	try {
		const { user_words, images, usage } = JSON.parse(readFileSync(conversationFile(project, epicIdOrPath), 'utf8'));
		return {
			userWords: typeof user_words === 'string' ? user_words : undefined,
			images: Array.isArray(images) ? images.filter(isKeptImage) : undefined,
			usage: [usage?.costUsd, usage?.inputTokens, usage?.outputTokens].every(Number.isFinite) ? usage : undefined,
		};
	} catch {
		// A plan needs no conversation, and resuming reports one that is damaged.
		return {};
	}
}

export function isKeptImage(value: unknown): value is KeptImage {
	const { name, file } = Object(value);
	return typeof name === 'string' && typeof file === 'string' && /^image-[0-9a-f]+\.\w+$/.test(file);
}
