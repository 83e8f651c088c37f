import { rmSync } from 'node:fs';
import { describeRevision } from '../../plan/diff.ts';
import type { Mode } from '../../plan/model.ts';
import { parsePlan } from '../../plan/parse.ts';
import { epicIdOf, type PlanFile, planFileOf, readPlanFile } from '../../plan/store.ts';
import { explainError, FuelError } from '../../system/errors.ts';
import { listFolder, readIfPresent, sameBytes, writeFileAtomic } from '../../system/files.ts';
import { ensureSharedDir, type Project, projectPath } from '../../project/project.ts';
import { conversationFile } from '../../tracker/accept/plan-file.ts';
import { conform } from './conform.ts';
import { markFootprint } from './footprint.ts';
import { type Author, emptyHistory, type History, type Revision, writeHistory, writtenAt } from './history.ts';
import { claimDraftPath, findAgain } from './plan-path.ts';

interface Listeners {
	onRevision(revision: Revision): void;
	/** Heard once, until storing works again. */
	onUnstored(error: FuelError): void;
}

/** The plan file of a conversation, with its history. The user may change the file at any moment. */
export class PlanDocument {
	/** As last read or written. Undefined until there is a plan. */
	file: PlanFile | undefined;
	readonly history: History;
	/** Set once the plan is an epic's, here or in a teammate's database. */
	id: string | undefined;
	/** False while a session only looks on: another conversation may be about the same plan. */
	storesHistory = false;
	private readonly project: Project;
	private readonly listeners: Listeners;
	private readonly namesAtStart: string[];
	private readonly removeFootprint: () => void;
	private isUnstored = false;
	/** When the stored conversation was last written, as far as this one knows. */
	private storedAt: number | undefined;
	/** The latest revision when the state was last kept. */
	private keptNumber = 0;
	/** What Ctrl+C goes back to: the file as the user last had it, and its stored conversation. */
	private kept: { plan: Buffer | undefined; conversation: Buffer | undefined } = {
		plan: undefined,
		conversation: undefined,
	};

	constructor(project: Project, file: PlanFile | undefined, history: History | undefined, listeners: Listeners) {
		this.project = project;
		this.file = file;
		this.id = file && epicIdOf(file);
		this.history = history ?? emptyHistory();
		this.listeners = listeners;
		this.namesAtStart = listFolder(project.plansDir);
		this.removeFootprint = markFootprint(project);
		const last = this.history.revisions.at(-1);
		if (file && last?.text !== file.text)
			this.addRevision('user', last ? describeRevision(last.text, file.text) : 'as it was opened');
		this.keep();
	}

	get text(): string {
		return this.file?.text ?? '';
	}

	/** From the project's root. */
	get name(): string {
		return this.file ? projectPath(this.project, this.file.path) : '';
	}

	get hasPlan(): boolean {
		return this.text.trim() !== '';
	}

	get differsFromKept(): boolean {
		return this.hasPlan && !sameBytes(this.file?.bytes, this.kept.plan);
	}

	/** Takes in what someone else did to the file. */
	refresh(author: Author = 'user'): void {
		if (!this.file) return;
		const found = findAgain(this.project, this.file, this.id, this.namesAtStart);
		if (found?.problem)
			throw new FuelError('bad_plan', `${this.name} cannot be read: ${found.problem}.`, {
				hint: 'Fix the plan file and try again.',
			});
		const before = this.text;
		const now = found ?? planFileOf(this.file.path, Buffer.alloc(0));
		if (now.path === this.file.path && sameBytes(now.bytes, this.file.bytes)) return;
		const isAccepted = this.id === undefined && now.path !== this.file.path && epicIdOf(now) !== undefined;
		const { historyPath } = this;
		this.file = now;
		if (isAccepted) this.id = epicIdOf(now);
		if (found && this.id === undefined && now.plan.modeAt && now.plan.mode !== parsePlan(before).mode)
			this.history.mode = now.plan.mode;
		const change = (): string => (isAccepted ? `accepted as ${this.id}` : describeRevision(before, now.text));
		const revision =
			now.text === before ? undefined : this.addRevision(author, found ? change() : 'the file was moved or deleted');
		if (this.store() && historyPath && historyPath !== this.historyPath) rmSync(historyPath, { force: true });
		this.keep();
		if (revision) this.listeners.onRevision(revision);
	}

	/** Replaces the plan. The caller has refreshed, so nothing of the user's is unknown. */
	write(markdown: string, author: Author, summary?: string): void {
		const before = this.text;
		// The date goes under the title, so a plan that had no title has none yet.
		const created = this.file?.plan.created ?? (this.file?.plan.titleAt ? undefined : new Date().toISOString());
		const mode = this.id === undefined ? this.history.mode : undefined;
		const endings = before.includes('\r\n') && !markdown.includes('\r') ? markdown.replaceAll('\n', '\r\n') : markdown;
		const text = conform(endings, before, { id: this.id, created, mode });
		if (!this.file || text !== before) this.replace(text, author, summary ?? describeRevision(before, text));
	}

	/** Records the user's choice, in the history and in the file. */
	setMode(mode: Mode): void {
		this.history.mode = mode;
		const { file } = this;
		if (!file || !this.hasPlan || (file.plan.mode === mode && file.plan.modeAt)) return;
		this.write(file.text, 'fuel', `now ${mode}`);
	}

	/** Gives whether there was a revision to go back to. */
	undo(): boolean {
		const { revisions } = this.history;
		const target = revisions.find(({ number }) => number === revisions.at(-1)?.previous);
		if (!target) return false;
		const { created, mode } = parsePlan(target.text);
		// Going back past the choice of the mode opens that question again.
		if (mode !== this.history.mode) this.history.mode = undefined;
		const text = conform(target.text, this.text, { id: this.id, created, mode: undefined });
		this.replace(text, 'user', `back to revision ${target.number}`, target.previous);
		// Going back past the kept state is the user's own change to it.
		if (this.kept.plan && target.number < this.keptNumber) this.keep();
		return true;
	}

	/** Follows the file that accepting renamed and stamped. */
	followAccepted(id: string, path: string): void {
		const before = this.text;
		this.id = id;
		this.file = readPlanFile(this.project, path);
		if (this.text !== before) this.addRevision('fuel', `accepted as ${id}`, this.history.revisions.at(-1)?.previous);
		this.store();
		this.keep();
	}

	remember(role: Author, text: string): void {
		this.history.entries.push({ role, text });
	}

	/** Gives whether it was stored: only beside a plan, and a plan goes on without it. */
	store(): boolean {
		if (!this.historyPath || !this.storesHistory || !this.hasPlan) return false;
		try {
			this.keepIfShared();
			ensureSharedDir(this.project);
			writeHistory(this.historyPath, this.history);
			this.storedAt = writtenAt(this.historyPath);
			this.isUnstored = false;
		} catch (error) {
			const explained = explainError(error);
			if (!explained) throw error;
			if (!this.isUnstored) this.listeners.onUnstored(explained);
			this.isUnstored = true;
		}
		return !this.isUnstored;
	}

	/** Makes the present state the one that `discard` goes back to. */
	keep(): void {
		const { file, historyPath } = this;
		this.storedAt = historyPath === undefined ? undefined : writtenAt(historyPath);
		this.keptNumber = this.history.revisions.at(-1)?.number ?? 0;
		this.kept =
			file && historyPath && this.hasPlan
				? { plan: file.bytes, conversation: readIfPresent(historyPath) }
				: { ...this.kept, plan: undefined };
	}

	/** Another conversation has saved this plan or gone on with it, so it is not this one's to discard. */
	keepIfShared(): void {
		if (this.historyPath && writtenAt(this.historyPath) !== this.storedAt) this.keep();
	}

	/** Drops what the planner wrote since the user last had the plan. The caller has refreshed. Gives whether a plan remains. */
	discard(): boolean {
		const restore = (path: string | undefined, bytes: Buffer | undefined): void => {
			if (path === undefined || sameBytes(readIfPresent(path), bytes)) return;
			if (bytes) writeFileAtomic(path, bytes);
			else rmSync(path);
		};
		restore(this.file?.path, this.kept.plan);
		restore(this.historyPath, this.kept.conversation);
		this.removeFootprint();
		return this.kept.plan !== undefined;
	}

	private get historyPath(): string | undefined {
		return this.file && conversationFile(this.project, this.id ?? this.file.path);
	}

	private replace(text: string, author: Author, summary: string, previous?: number | null): void {
		const bytes = Buffer.from(text);
		const path = this.file?.path ?? claimDraftPath(this.project, parsePlan(text).title);
		try {
			writeFileAtomic(path, bytes);
		} catch (error) {
			if (!this.file) rmSync(path, { force: true });
			throw error;
		}
		this.file = planFileOf(path, bytes);
		const revision = this.addRevision(author, summary, previous);
		this.store();
		this.listeners.onRevision(revision);
	}

	private addRevision(author: Author, summary: string, previous?: number | null): Revision {
		const last = this.history.revisions.at(-1)?.number;
		const revision = {
			number: (last ?? 0) + 1,
			text: this.text,
			author,
			summary,
			at: new Date().toISOString(),
			previous: previous === undefined ? (last ?? null) : previous,
		};
		this.history.revisions.push(revision);
		return revision;
	}
}
