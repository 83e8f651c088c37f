import { rmSync } from 'node:fs';
import { describeRevision } from '../../plan/diff.ts';
import type { Finding, Mode } from '../../plan/model.ts';
import { parsePlan } from '../../plan/parse.ts';
import { epicIdOf, type PlanFile, planFileOf, readPlanFile } from '../../plan/store.ts';
import { setIssue } from '../../plan/write/edit.ts';
import { type Project, projectPath } from '../../project/project.ts';
import { listFolder, restoreFile, sameBytes, writeFileAtomic } from '../../system/files.ts';
import { checkPlanFile } from '../../tracker/accept/preview.ts';
import { plansOnBranches } from '../../tracker/plans/files.ts';
import type { Tracker } from '../../tracker/tracker.ts';
import type { Dialogue } from '../dialogue.ts';
import { conform } from './conform.ts';
import { watchNewFolders } from './new-folders.ts';
import { claimDraftPath, findAgain, requireReadable } from './plan-path.ts';
import { isFuelsProgress } from './progress.ts';
import type { Author, Revision, StoredConversation } from './stored-conversation.ts';

/** The plan file of a conversation. The user may change it at any moment. */
export class PlanDocument {
	/** As last read or written. Undefined until there is a plan. */
	file: PlanFile | undefined;
	/** Set once the plan is an epic's, here or in a teammate's database. */
	id: string | undefined;
	/** One that the user named, until the plan has its line. */
	issue: string | undefined;
	/** One that the user named, for the first text of the plan. */
	branch: string | undefined;
	private readonly tracker: Tracker;
	private readonly project: Project;
	private readonly dialogue: Dialogue;
	private readonly stored: StoredConversation;
	private readonly namesAtStart: string[];
	private readonly removeNewFolders: () => void;
	/** What `discard` goes back to: the file as the user last had it, and the latest revision then. */
	private kept: { bytes?: Buffer; revision: number } = { revision: 0 };

	constructor(tracker: Tracker, dialogue: Dialogue, stored: StoredConversation, file: PlanFile | undefined) {
		const { project } = tracker;
		this.tracker = tracker;
		this.project = project;
		this.dialogue = dialogue;
		this.stored = stored;
		this.file = file;
		this.id = file && epicIdOf(file);
		this.namesAtStart = listFolder(project.plansDir);
		this.removeNewFolders = watchNewFolders(project);
		if (!file) return;
		stored.load(this.id ?? file.path);
		const last = stored.revisions.at(-1)?.text;
		if (last !== file.text)
			stored.addRevision(
				file.text,
				last === undefined ? 'user' : this.authorOf(last, file),
				last === undefined ? 'as it was opened' : describeRevision(last, file.text),
			);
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
		return this.hasPlan && !sameBytes(this.file?.bytes, this.kept.bytes);
	}

	check(): Finding[] {
		const { file, hasPlan, tracker } = this;
		return file && hasPlan ? tracker.use((db) => checkPlanFile(db, file)) : [];
	}

	/** Takes in what someone else did to the file. */
	refresh(author?: Author): void {
		if (!this.file) return;
		const [onBranch] = this.id === undefined ? [] : this.tracker.use((db) => plansOnBranches(db, this.id));
		const found = onBranch ?? findAgain(this.project, this.file, this.id, this.namesAtStart);
		const before = this.text;
		const now = found ? requireReadable(this.project, found) : planFileOf(this.file.path, Buffer.alloc(0));
		if (now.path === this.file.path && sameBytes(now.bytes, this.file.bytes)) return;
		const isAccepted = this.id === undefined && now.path !== this.file.path && epicIdOf(now) !== undefined;
		this.file = now;
		if (isAccepted) this.id = epicIdOf(now);
		if (found && this.id === undefined && now.plan.modeAt && now.plan.mode !== parsePlan(before).mode)
			this.stored.mode = now.plan.mode;
		const change = (): string => (isAccepted ? `accepted as ${this.id}` : describeRevision(before, now.text));
		const revision =
			now.text !== before &&
			this.stored.addRevision(
				now.text,
				author ?? this.authorOf(before, now),
				found ? change() : 'the file was moved or deleted',
			);
		this.store();
		this.keep();
		if (revision) this.announce(revision);
	}

	/** Replaces the plan, and gives the check's findings. The caller has refreshed, so nothing of the user's is unknown. */
	write(markdown: string, author: Author, summary?: string): Finding[] {
		const before = this.text;
		// The date goes under the title, so a plan that had no title has none yet.
		const created = this.file?.plan.created ?? (this.file?.plan.titleAt ? undefined : new Date().toISOString());
		const mode = this.id === undefined ? this.stored.mode : undefined;
		const endings = before.includes('\r\n') && !markdown.includes('\r') ? markdown.replaceAll('\n', '\r\n') : markdown;
		const branch = this.file ? (author === 'planner' ? this.file.plan.branch : undefined) : this.branch;
		const conformed = conform(endings, before, { id: this.id, created, mode, branch });
		// Only the user says which issue is closed.
		const text =
			author === 'planner' || !this.file ? setIssue(conformed, this.issue ?? this.file?.plan.issue) : conformed;
		if (this.issue && parsePlan(text).issue === this.issue) this.issue = undefined;
		return text === before ? this.check() : this.replace(text, author, summary ?? describeRevision(before, text));
	}

	/** Records the user's choice, in the conversation and in the file. */
	setMode(mode: Mode): void {
		this.stored.mode = mode;
		const { file } = this;
		if (!file || !this.hasPlan || (file.plan.mode === mode && file.plan.modeAt)) return;
		this.write(file.text, 'fuel', `now ${mode}`);
	}

	/** Gives whether there was a revision to go back to. */
	undo(): boolean {
		const { revisions } = this.stored;
		const target = revisions.find(({ number }) => number === revisions.at(-1)?.previous);
		if (!target) return false;
		const { created, mode } = parsePlan(target.text);
		// Going back past the choice of the mode opens that question again.
		if (mode !== this.stored.mode) this.stored.mode = undefined;
		const text = conform(target.text, this.text, { id: this.id, created, mode: undefined, branch: undefined });
		this.replace(text, 'user', `back to revision ${target.number}`, target.previous);
		// Going back past the kept state is the user's own change to it.
		if (this.kept.bytes && target.number < this.kept.revision) this.keep();
		return true;
	}

	/** Follows the file that accepting renamed and stamped. */
	followAccepted(id: string, path: string): void {
		const { text: before, stored } = this;
		this.id = id;
		this.file = readPlanFile(this.project, path);
		if (this.text !== before)
			stored.addRevision(this.text, 'fuel', `accepted as ${id}`, stored.revisions.at(-1)?.previous);
		this.store();
		this.keep();
	}

	/** A conversation is stored only beside a plan. */
	store(): void {
		if (!this.file || !this.hasPlan) return;
		if (this.stored.isShared) this.keep();
		this.stored.save(this.id ?? this.file.path);
	}

	/** Makes the present state the one that `discard` goes back to. */
	keep(): void {
		this.kept = {
			bytes: this.hasPlan ? this.file?.bytes : undefined,
			revision: this.stored.revisions.at(-1)?.number ?? 0,
		};
		this.stored.keep(this.hasPlan);
	}

	/** Drops what the planner wrote since the user last had the plan. The caller has refreshed. Gives whether a plan remains. */
	discard(): boolean {
		if (this.file) restoreFile(this.file.path, this.kept.bytes);
		this.stored.restore();
		this.removeNewFolders();
		return this.kept.bytes !== undefined;
	}

	/** Of a change that was made outside the conversation. */
	private authorOf(before: string, now: PlanFile): Author {
		const { id } = this;
		return id && this.tracker.use((db) => isFuelsProgress(db, id, parsePlan(before), now.plan)) ? 'fuel' : 'user';
	}

	private replace(text: string, author: Author, summary: string, previous?: number | null): Finding[] {
		const bytes = Buffer.from(text);
		const path = this.file?.path ?? claimDraftPath(this.project, parsePlan(text).title);
		try {
			writeFileAtomic(path, bytes);
		} catch (error) {
			if (!this.file) rmSync(path, { force: true });
			throw error;
		}
		this.file = planFileOf(path, bytes);
		const revision = this.stored.addRevision(this.text, author, summary, previous);
		this.store();
		return this.announce(revision);
	}

	private announce({ number, author, summary }: Revision): Finding[] {
		const findings = this.check();
		this.dialogue.emit({ type: 'revision', number, author, summary, plan_file: this.name, findings });
		return findings;
	}
}
