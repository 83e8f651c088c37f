import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { describeRevision } from '../plan/diff.ts';
import type { Mode } from '../plan/model.ts';
import { parsePlan } from '../plan/parse.ts';
import { epicIdOf, findEpicPlan, newDraftPath, type PlanFile, planFileOf, readPlanFile } from '../plan/store.ts';
import { encodeText, utf8 } from '../project/encoding.ts';
import { errorCode, FuelError } from '../project/errors.ts';
import { readIfPresent, realPath, sameBytes, writeFileAtomic } from '../project/files.ts';
import { ensureSharedDir, isInside, type Project, projectPath } from '../project/project.ts';
import { conversationFile } from '../tracker/accept/plan-file.ts';
import { conform } from './conform.ts';
import { markFootprint } from './footprint.ts';
import { type Author, emptyHistory, type History, type Revision, writeHistory } from './history.ts';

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
	private readonly onRevision: (revision: Revision) => void;
	private readonly removeFootprint: () => void;
	private keptNumber = 0;
	/** What Ctrl+C goes back to: the file as the user last had it, and its stored conversation. */
	private kept: { plan: Buffer | undefined; conversation: Buffer | undefined } = {
		plan: undefined,
		conversation: undefined,
	};

	constructor(
		project: Project,
		file: PlanFile | undefined,
		history: History | undefined,
		onRevision: (revision: Revision) => void,
	) {
		this.project = project;
		this.file = file;
		this.id = file && epicIdOf(file);
		this.history = history ?? emptyHistory();
		this.onRevision = onRevision;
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
		const moved = this.id === undefined ? undefined : findEpicPlan(this.project, { id: this.id, planFile: this.name });
		const path = moved?.path ?? this.file.path;
		const found = readIfPresent(path) && (moved ?? readPlanFile(this.project, path));
		if (found?.problem)
			throw new FuelError('bad_plan', `${this.name} cannot be read: ${found.problem}.`, {
				hint: 'Fix the plan file and try again.',
			});
		const before = this.text;
		const now = found ?? planFileOf(path, Buffer.alloc(0));
		if (path === this.file.path && sameBytes(now.bytes, this.file.bytes)) return;
		this.file = now;
		if (found && this.id === undefined && now.plan.modeAt && now.plan.mode !== parsePlan(before).mode)
			this.history.mode = now.plan.mode;
		const revision =
			now.text === before
				? undefined
				: this.addRevision(author, found ? describeRevision(before, now.text) : 'the file was moved or deleted');
		this.store();
		this.keep();
		if (revision) this.onRevision(revision);
	}

	/** Replaces the plan. The caller has refreshed, so nothing of the user's is unknown. */
	write(
		markdown: string,
		author: Author,
		{ summary, previous }: Partial<Pick<Revision, 'summary' | 'previous'>> = {},
	): void {
		const before = this.text;
		const created = this.hasPlan ? this.file?.plan.created : new Date().toISOString();
		const mode = this.id === undefined ? this.history.mode : undefined;
		const endings = before.includes('\r\n') && !markdown.includes('\r') ? markdown.replaceAll('\n', '\r\n') : markdown;
		const text = conform(endings, before, { id: this.id, created, mode });
		if (this.file && text === before) return;
		const bytes = encodeText(text, this.file?.encoding ?? utf8);
		const path = this.file?.path ?? this.claimDraftPath(parsePlan(text).title);
		try {
			writeFileAtomic(path, bytes);
		} catch (error) {
			if (!this.file) rmSync(path, { force: true });
			throw error;
		}
		this.file = planFileOf(path, bytes);
		const revision = this.addRevision(author, summary ?? describeRevision(before, text), previous);
		this.store();
		this.onRevision(revision);
	}

	/** Records the user's choice, in the history and in the file. */
	setMode(mode: Mode): void {
		this.history.mode = mode;
		const { file } = this;
		if (!file || !this.hasPlan || (file.plan.mode === mode && file.plan.modeAt)) return;
		this.write(conform(file.text, '', { id: this.id, created: file.plan.created, mode }), 'fuel', {
			summary: `now ${mode}`,
		});
	}

	/** Gives the revision that it went back to. */
	undo(): Revision | undefined {
		const { revisions } = this.history;
		const target = revisions.find(({ number }) => number === revisions.at(-1)?.previous);
		if (target)
			this.write(target.text, 'user', { summary: `back to revision ${target.number}`, previous: target.previous });
		// Going back past the kept state is the user's own change to it.
		if (target && this.kept.plan && target.number < this.keptNumber) this.keep();
		return target;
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

	/** A conversation is stored only beside a plan. */
	store(): void {
		if (!this.historyPath || !this.storesHistory || !this.hasPlan) return;
		ensureSharedDir(this.project);
		writeHistory(this.historyPath, this.history);
	}

	/** Makes the present state the one that `discard` goes back to. */
	keep(): void {
		this.keptNumber = this.history.revisions.at(-1)?.number ?? 0;
		this.kept = {
			plan: this.hasPlan ? this.file?.bytes : undefined,
			conversation: this.historyPath ? readIfPresent(this.historyPath) : undefined,
		};
	}

	/** Drops what the planner wrote since the user last had the plan. Gives whether a plan remains. */
	discard(): boolean {
		this.refresh();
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

	// Creating it is what settles the name between two conversations.
	private claimDraftPath(title: string): string {
		const { plansDir, root } = this.project;
		if (!isInside(root, realPath(plansDir)))
			throw new FuelError('bad_plan', '.fuel/plans is a link to a folder outside the project.', {
				hint: 'Make it a folder.',
			});
		mkdirSync(plansDir, { recursive: true });
		return newDraftPath(this.project, title, (path) => {
			try {
				writeFileSync(path, '', { flag: 'wx' });
				return false;
			} catch (error) {
				if (errorCode(error) === 'EEXIST') return true;
				throw error;
			}
		});
	}
}
