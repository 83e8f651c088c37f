// What is remembered of a conversation: what was said, and each revision of its plan.
import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import * as z from 'zod';
import { parseJson } from '../../agents/json-lines.ts';
import { type Mode, modes } from '../../plan/model.ts';
import { ensureSharedDir, type Project, projectPath } from '../../project/project.ts';
import { explainError, FuelError } from '../../system/errors.ts';
import { readIfPresent, restoreFile, writeFileAtomic } from '../../system/files.ts';
import { conversationFile } from '../../tracker/accept/plan-file.ts';
import type { Dialogue } from '../dialogue.ts';

export type Author = 'planner' | 'user' | 'fuel';

export interface Revision {
	number: number;
	text: string;
	author: Author;
	summary: string;
	at: string;
	/** The revision that /undo goes back to from this one. */
	previous: number | null;
}

export interface Entry {
	role: Author;
	text: string;
}

const version = 1;
const limits = { revisions: 100, revisionCharacters: 4_000_000 };
const author = z.enum(['planner', 'user', 'fuel']);
const fileSchema = z.object({
	version: z.literal(version),
	mode: z.enum(modes).optional(),
	entries: z.array(z.object({ role: author, text: z.string() })),
	revisions: z.array(
		z.object({
			number: z.number(),
			text: z.string(),
			author,
			summary: z.string(),
			at: z.string(),
			previous: z.number().nullable(),
		}),
	),
});

export class StoredConversation {
	/** The user's answer to the question of the mode. */
	mode: Mode | undefined;
	entries: Entry[] = [];
	revisions: Revision[] = [];
	/** False while a session only looks on: another conversation may be about the same plan. */
	isWritable = false;
	/** What the user should hear about reading it. */
	readonly notices: string[] = [];
	private readonly project: Project;
	private readonly dialogue: Dialogue;
	/** Undefined until there is a plan to name it after. */
	private path: string | undefined;
	/** When the file was last written, as far as this conversation knows. */
	private writtenAt: number | undefined;
	/** What `restore` goes back to. */
	private kept: Buffer | undefined;
	private hasFailed = false;

	constructor(project: Project, dialogue: Dialogue) {
		this.project = project;
		this.dialogue = dialogue;
	}

	/** Whether another conversation has saved this plan or gone on with it. */
	get isShared(): boolean {
		return modifiedAt(this.path) !== this.writtenAt;
	}

	/** `owner` is an epic's id or a draft's path. A file that cannot be read is kept aside. */
	load(owner: string): void {
		const path = conversationFile(this.project, owner);
		this.path = path;
		const bytes = readIfPresent(path);
		if (!bytes) return;
		const data = parseJson(bytes.toString());
		if (z.object({ version: z.number().gt(version) }).safeParse(data).success) {
			throw new FuelError('newer_conversation', `${path} was written by a newer Fuel.`, {
				hint: 'Upgrade Fuel. The file was not changed.',
			});
		}
		const read = fileSchema.safeParse(data).data;
		if (read) [this.mode, this.entries, this.revisions] = [read.mode, read.entries, read.revisions];
		else {
			const keptAs = `${path}.damaged-${Date.now()}`;
			renameSync(path, keptAs);
			this.notices.push(
				`The earlier conversation could not be read, and was kept as ${projectPath(this.project, keptAs)}.`,
			);
		}
	}

	remember(role: Author, text: string): void {
		this.entries.push({ role, text });
	}

	addRevision(text: string, by: Author, summary: string, previous?: number | null): Revision {
		const last = this.revisions.at(-1)?.number ?? null;
		const at = new Date().toISOString();
		const revision = {
			number: (last ?? 0) + 1,
			text,
			author: by,
			summary,
			at,
			previous: previous === undefined ? last : previous,
		};
		this.revisions.push(revision);
		return revision;
	}

	/** It moves along with its plan. A plan goes on without it, so a failure is only said, and once. */
	save(owner: string): void {
		const earlier = this.path;
		this.path = conversationFile(this.project, owner);
		if (!this.isWritable) return;
		let size = 0;
		const revisions = this.revisions
			.slice(-limits.revisions)
			.reverse()
			.filter(({ text }, index) => (size += text.length) <= limits.revisionCharacters || index === 0)
			.reverse();
		try {
			ensureSharedDir(this.project);
			writeFileAtomic(this.path, JSON.stringify({ version, mode: this.mode, entries: this.entries, revisions }), 0o600);
			if (earlier && earlier !== this.path) rmSync(earlier, { force: true });
			this.writtenAt = modifiedAt(this.path);
			this.hasFailed = false;
		} catch (error) {
			const explained = explainError(error);
			if (!explained) throw error;
			const { code, message, hint } = explained;
			if (!this.hasFailed)
				this.dialogue.error({ code, message: `The conversation could not be stored for resuming. ${message}`, hint });
			this.hasFailed = true;
		}
	}

	/** Makes the file as it is now the one that `restore` goes back to. */
	keep(hasPlan: boolean): void {
		this.writtenAt = modifiedAt(this.path);
		if (this.path && hasPlan) this.kept = readIfPresent(this.path);
	}

	restore(): void {
		if (this.path) restoreFile(this.path, this.kept);
	}
}

function modifiedAt(path: string | undefined): number | undefined {
	return path && existsSync(path) ? statSync(path).mtimeMs : undefined;
}
