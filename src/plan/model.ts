export const lanes = ['backend', 'frontend', 'qa', 'librarian'] as const;
export const complexities = ['trivial', 'simple', 'moderate', 'complex'] as const;
export const taskTypes = ['task', 'feature', 'bug', 'fix', 'chore', 'docs', 'test', 'refactor'] as const;
export const modes = ['pre-planned', 'self-guided'] as const;
export const noteSections = ['Progress Log', 'Implementation Notes', 'Interfaces Created'] as const;

export type Lane = (typeof lanes)[number];
export type Complexity = (typeof complexities)[number];
export type TaskType = (typeof taskTypes)[number];
export type Mode = (typeof modes)[number];
export type NoteSection = (typeof noteSections)[number];

export const taskDefaults = { type: 'task', priority: 2, complexity: 'simple', lane: 'backend' } as const;

/** The key of a self-guided epic's one task, which has no checkbox of its own. */
export const goalKey = 'GOAL';

/** A checkbox has two states. With one of these labels, a ticked task is added as cancelled, an unticked one as paused. */
export const statusLabels = { cancelled: 'status:cancelled', paused: 'status:paused' } as const;

export const limits = { planBytes: 16 * 1024 * 1024, items: 50_000, nesting: 30, lines: 500_000, blocks: 600_000 };

export interface Finding {
	severity: 'error' | 'warning';
	code: string;
	line: number;
	message: string;
}

/** Lines count from 1, and both ends are included. */
export interface LineRange {
	line: number;
	endLine: number;
}

export interface FileMention {
	path: string;
	isNew: boolean;
}

/** A criterion is a bare item. */
export interface ItemContent {
	key: string | undefined;
	title: string;
	description: string;
	done: boolean;
	verify: string[];
}

export interface TaskContent extends ItemContent {
	/** Keys, and `e-3fa9c1/T2` for a task of another epic. */
	after: string[];
	covers: string[];
	files: FileMention[];
	priority: number;
	complexity: Complexity;
	type: TaskType;
	lane: Lane;
	labels: string[];
}

export interface ItemPosition extends LineRange {
	/** Where the checkbox's `[` stands. */
	box: { line: number; column: number };
}

export type PlanCriterion = ItemContent & ItemPosition;
export type PlanTask = TaskContent & ItemPosition;

export interface Section extends LineRange {
	name: 'Tasks' | 'Acceptance Criteria' | NoteSection;
	level: number;
}

export interface Plan {
	/** Empty when the plan has none. */
	title: string;
	/** The lines of the title's text. */
	titleAt: LineRange | undefined;
	id: string | undefined;
	mode: Mode;
	/** The paragraph with the `Mode:` line, if there is one. */
	modeAt: LineRange | undefined;
	created: string | undefined;
	branch: string | undefined;
	/** The paragraph with the `Branch:` line, if there is one. */
	branchAt: LineRange | undefined;
	/** The issue that its pull request closes. */
	issue: string | undefined;
	tasks: PlanTask[];
	criteria: PlanCriterion[];
	sections: Section[];
	/** The choices that the plan asks its reader to check. */
	decisions: string[];
	/** What was wrong or doubtful while reading. `checkPlan` includes these. */
	findings: Finding[];
	/** The line on which a task's field names a key or a file, by `mentionOf`. */
	mentions: Map<string, number>;
	/** The text without its notes, ticks and formatting. */
	wording: string;
}

/** How messages name an item. */
export function itemName({ key, title }: Pick<ItemContent, 'key' | 'title'>): string {
	return key ?? `"${title}"`;
}

export function mentionOf({ line }: LineRange, field: 'after' | 'covers' | 'files', value: string): string {
	return `${line} ${field} ${value}`;
}

/** A criterion with a `retired: REASON` line stays in its plan, and nothing is held to it. */
export function isRetired(item: Pick<ItemContent, 'description'>): boolean {
	return whyRetired(item) !== undefined;
}

export function whyRetired({ description }: Pick<ItemContent, 'description'>): string | undefined {
	return /^(?:[-*+] +)?[*_]{0,2}retired[*_]{0,2} ?[:：][*_\s]*([^\s*_].*)/im.exec(description)?.[1];
}

export function isCrossEpic(reference: string): boolean {
	return reference.includes('/');
}

export function errorsIn(findings: readonly Finding[]): Finding[] {
	return findings.filter(({ severity }) => severity === 'error');
}
