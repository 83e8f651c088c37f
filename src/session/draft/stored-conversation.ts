// What is remembered of a conversation: what was said, each revision of its plan, and the planner's transcript.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { type Mode, modes } from '../../plan/model.ts';
import { ensureSharedDir, type Project, projectPath } from '../../project/project.ts';
import { explainError, FuelError } from '../../system/errors.ts';
import { readIfPresent, restoreFile, writeFileAtomic } from '../../system/files.ts';
import { conversationFiles, isKeptImage, type KeptImage, type PlanningUsage } from '../../project/conversations.ts';
import { extensionOf } from '../../system/images.ts';
import { parseJson } from '../../system/values.ts';
import type { Dialogue } from '../dialogue.ts';
import type { AttachedImage } from '../planner/attachments.ts';
import { userWords } from './excerpts.ts';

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
	/** What Fuel put before the user's text. */
	preamble?: string;
	/** The planner's question with choices, or its summary of all before. */
	kind?: 'question' | 'summary';
	/** Whether the reply to it left the plan as it was. */
	keptPlan?: boolean;
}

const version = 1;
const limits = { revisions: 100, revisionCharacters: 4_000_000, transcriptCharacters: 30_000_000 };
const author = z.enum(['planner', 'user', 'fuel']);
const fileSchema = z.object({
	version: z.literal(version),
	mode: z.enum(modes).optional(),
	entries: z.array(
		z.object({
			role: author,
			text: z.string(),
			preamble: z.string().optional(),
			kind: z.enum(['question', 'summary']).optional(),
			keptPlan: z.boolean().optional(),
		}),
	),
	images: z.array(z.custom<KeptImage>(isKeptImage)).catch([]),
	usage: z
		.object({ costUsd: z.number(), inputTokens: z.number(), outputTokens: z.number() })
		.optional()
		.catch(undefined),
	transcript: z.object({ hash: z.string(), entries: z.number() }).optional().catch(undefined),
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
	/** Of every session so far. */
	readonly usage: PlanningUsage = { costUsd: 0, inputTokens: 0, outputTokens: 0 };
	/** The planner's context, and how many of the entries it knows. */
	transcript: { text: string; hash: string; entries: number } | undefined;
	/** False while a session only looks on: another conversation may be about the same plan. */
	isWritable = false;
	/** What the user should hear about reading it. */
	readonly notices: string[] = [];
	private readonly project: Project;
	private readonly dialogue: Dialogue;
	/** Of the conversation and the transcript, once there is a plan to name them after. */
	private paths: string[] = [];
	/** When the file was last written, as far as this conversation knows. */
	private writtenAt: number | undefined;
	/** What `restore` goes back to. */
	private kept: (Buffer | undefined)[] = [];
	private writtenHash: string | undefined;
	private hasFailed = false;
	private images: KeptImage[] = [];
	/** By file name, until there is a plan to keep them with. */
	private readonly unwrittenImages = new Map<string, Buffer>();
	/** The paths that `restore` removes. */
	private newImages: string[] = [];

	constructor(project: Project, dialogue: Dialogue) {
		this.project = project;
		this.dialogue = dialogue;
	}

	/** Whether another conversation has saved this plan or gone on with it. */
	get isShared(): boolean {
		return modifiedAt(this.paths[0]) !== this.writtenAt;
	}

	/** `owner` is an epic's id or a draft's path. A file that cannot be read is kept aside. */
	load(owner: string): void {
		const [path, transcriptPath] = (this.paths = conversationFiles(this.project, owner));
		const bytes = readIfPresent(path);
		if (!bytes) return;
		const data = parseJson(bytes.toString());
		if (z.object({ version: z.number().gt(version) }).safeParse(data).success) {
			throw new FuelError('newer_conversation', `${path} was written by a newer Fuel.`, {
				hint: 'Upgrade Fuel. The file was not changed.',
			});
		}
		const read = fileSchema.safeParse(data).data;
		if (!read) {
			const keptAs = `${path}.damaged-${Date.now()}`;
			renameSync(path, keptAs);
			this.notices.push(
				`The earlier conversation could not be read, and was kept as ${projectPath(this.project, keptAs)}.`,
			);
			return;
		}
		[this.mode, this.entries, this.revisions] = [read.mode, read.entries, read.revisions];
		this.images = read.images;
		Object.assign(this.usage, read.usage);
		const text = readIfPresent(transcriptPath)?.toString() ?? '';
		// One that is damaged, or that another conversation wrote, is not used.
		if (read.transcript?.hash === hashOf(text)) this.transcript = { ...read.transcript, text };
		this.writtenHash = this.transcript?.hash;
	}

	remember(role: Author, text: string, details: Pick<Entry, 'preamble' | 'kind'> = {}): Entry {
		const entry = { role, text, ...details };
		this.entries.push(entry);
		return entry;
	}

	/** Keeps a copy of each, as the user's file may be gone by the time that a task runs. */
	addImages(attached: readonly AttachedImage[]): void {
		for (const { name, type, bytes } of attached) {
			const file = `image-${hashOf(bytes).slice(0, 16)}${extensionOf(type)}`;
			this.images = [...this.images.filter((image) => image.file !== file), { name, file }];
			this.unwrittenImages.set(file, bytes);
		}
	}

	/** Takes the planner's context as of the latest entry. */
	setTranscript(text: string): void {
		const fits = text.length <= limits.transcriptCharacters;
		this.transcript = fits ? { text, hash: hashOf(text), entries: this.entries.length } : undefined;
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
		const [path, transcriptPath] = conversationFiles(this.project, owner);
		const outdated = this.paths[0] === path ? [] : this.paths;
		const isTranscriptWritten = outdated.length === 0 && this.writtenHash === this.transcript?.hash;
		this.paths = [path, transcriptPath];
		if (!this.isWritable) return;
		let size = 0;
		const revisions = this.revisions
			.slice(-limits.revisions)
			.reverse()
			.filter(({ text }, index) => (size += text.length) <= limits.revisionCharacters || index === 0)
			.reverse();
		const { mode, entries, transcript, images, usage } = this;
		const about = transcript && { hash: transcript.hash, entries: transcript.entries };
		try {
			ensureSharedDir(this.project);
			mkdirSync(this.project.conversationsDir, { recursive: true, mode: 0o700 });
			this.writeImages();
			const user_words = userWords(entries);
			const data = { version, mode, user_words, images, usage, entries, transcript: about, revisions };
			writeFileAtomic(path, JSON.stringify(data), 0o600);
			this.writtenAt = modifiedAt(path);
			for (const old of transcript ? outdated : [...outdated, transcriptPath]) rmSync(old, { force: true });
			if (transcript && !isTranscriptWritten) writeFileAtomic(transcriptPath, transcript.text, 0o600);
			this.writtenHash = transcript?.hash;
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
		this.writtenAt = modifiedAt(this.paths[0]);
		if (hasPlan) [this.kept, this.newImages] = [this.paths.map(readIfPresent), []];
	}

	restore(): void {
		for (const [index, path] of this.paths.entries()) restoreFile(path, this.kept[index]);
		for (const path of this.newImages) rmSync(path, { force: true });
	}

	private writeImages(): void {
		for (const [file, bytes] of this.unwrittenImages) {
			const path = join(this.project.conversationsDir, file);
			if (!existsSync(path)) this.newImages.push(path);
			writeFileAtomic(path, bytes, 0o600);
			this.unwrittenImages.delete(file);
		}
	}
}

function hashOf(content: string | Buffer): string {
	return createHash('sha256').update(content).digest('hex');
}

function modifiedAt(path: string | undefined): number | undefined {
	return path && existsSync(path) ? statSync(path).mtimeMs : undefined;
}
