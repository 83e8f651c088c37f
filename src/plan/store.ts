// The plan files in .fuel/plans: reading, listing, naming, and finding the one that a user means.
import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { decodeText } from '../system/encoding.ts';
import { explainError, FuelError } from '../system/errors.ts';
import { listFolder, realPath } from '../system/files.ts';
import { isInside, type Project, projectPath } from '../project/project.ts';
import { foldCase, listSome } from '../system/words.ts';
import { limits, type Plan } from './model.ts';
import { parsePlan } from './parse.ts';

const longestSlug = 48;

export interface PlanFile {
	path: string;
	bytes: Buffer;
	text: string;
	/** Parsed on first use. */
	readonly plan: Plan;
	/** Why the file could not be read. Its plan then has this as its one finding. */
	problem?: string;
	/** The branch that has this text, where the checkout does not. */
	branch?: string;
}

/** A plan file from bytes, whether or not they are on disk. */
export function planFileOf(path: string, bytes: Buffer, branch?: string): PlanFile {
	const text = decodeText(bytes);
	let plan: Plan | undefined;
	return {
		path,
		bytes,
		text,
		branch,
		get plan(): Plan {
			plan ??= parsePlan(text);
			return plan;
		},
	};
}

/** A file that cannot be read comes back with a `problem`, so that one bad file does not hide the others. */
export function readPlanFile(project: Project, path: string): PlanFile {
	return readUnless(path, () => isInside(project.plansDir, path) && leadsOutside(project, path));
}

function leadsOutside(project: Project, path: string): boolean {
	return !isInside(project.root, realPath(path));
}

function readUnless(path: string, isOutside: () => boolean): PlanFile {
	try {
		if (isOutside()) return unreadable(path, 'it is a symlink to a file outside the project');
		const stats = statSync(path);
		if (stats.isDirectory()) return unreadable(path, 'it is a folder');
		if (stats.size > limits.planBytes)
			return unreadable(path, `a plan may have at most ${limits.planBytes / 2 ** 20} MB`);
		return planFileOf(path, readFileSync(path));
	} catch (error) {
		const explained = explainError(error);
		if (!explained) throw error;
		return unreadable(path, explained.message);
	}
}

/** By file name, without parsing. Those that are `elsewhere` stand in for the checkout's. */
export function readPlanFiles(project: Project, elsewhere: readonly PlanFile[] = []): PlanFile[] {
	const names = listFolder(project.plansDir).filter((name) => /^[^.].*\.md$/i.test(name));
	// Resolving links is slow, so the folder is resolved once, and a file only if it may lead elsewhere.
	const isFolderOutside = leadsOutside(project, project.plansDir);
	const standIns = new Map(elsewhere.map((file) => [file.path, file]));
	return [...new Set([...names.map((name) => join(project.plansDir, name)), ...standIns.keys()])].sort().map((path) => {
		return (
			standIns.get(path) ??
			readUnless(path, () => (isFolderOutside || lstatSync(path).isSymbolicLink()) && leadsOutside(project, path))
		);
	});
}

/** In the order that `fuel plan list` numbers: oldest first, and those without a date last, by file name. */
export function listPlans(project: Project, elsewhere?: readonly PlanFile[]): PlanFile[] {
	return readPlanFiles(project, elsewhere).sort(comparePlans);
}

export function comparePlans(left: PlanFile, right: PlanFile): number {
	// Accepting renames a file, which must not move it.
	const name = ({ path }: PlanFile): string =>
		slugOf(basename(path).replace(/^(plan-(?=draft))|^draft-|(-e-[0-9a-f]{6})?\.md$/gi, ''));
	return createdAt(left) - createdAt(right) || (name(left) < name(right) ? -1 : Number(name(left) > name(right)));
}

/** A plan without a date counts as the newest. A time without a zone is UTC, so that every clone agrees. */
export function createdAt({ plan: { created } }: PlanFile): number {
	return created ? Date.parse(/T[\d:.]+$/.test(created) ? `${created}Z` : created) : Number.MAX_SAFE_INTEGER;
}

/** The epic that a file belongs to: the id in its title, or else in its name. A draft has none. */
export function epicIdOf(file: PlanFile): string | undefined {
	return file.plan.id ?? idInName(file.path);
}

export function idInName(path: string): string | undefined {
	return /^(?!draft-).*-(e-[0-9a-f]{6})\.md$/.exec(basename(path))?.[1];
}

/** The file of an epic in this checkout, even if it was renamed. */
export function findEpicPlan(project: Project, epic: { id: string; planFile: string }): PlanFile | undefined {
	const recorded = join(project.root, epic.planFile);
	if (existsSync(recorded)) return readPlanFile(project, recorded);
	return readPlanFiles(project).find(
		(file) => (file.path.includes(epic.id) || file.text.includes(epic.id)) && epicIdOf(file) === epic.id,
	);
}

/** Takes a path, a file name, a number of `fuel plan list`, a title or an epic's id. */
export function findPlan(project: Project, reference: string, cwd: string, elsewhere?: readonly PlanFile[]): PlanFile {
	const file = lookUpPlan(project, reference, cwd, elsewhere);
	if (file) return file;
	throw new FuelError('no_plan', `No plan or file matches "${reference}".`, { hint: 'See `fuel plan list`.' });
}

export function lookUpPlan(
	project: Project,
	reference: string,
	cwd: string,
	elsewhere: readonly PlanFile[] = [],
): PlanFile | undefined {
	const paths = [
		resolve(cwd, reference),
		// Fuel prints a plan's path from the project's root, whichever folder the user is in.
		...[resolve(project.root, reference)].filter((path) => isInside(project.plansDir, path)),
		...[reference, `${reference}.md`, `draft-${reference}.md`].map((name) => join(project.plansDir, name)),
	];
	const fileAmong = (candidates: string[]): PlanFile | undefined => {
		const standIn = elsewhere.find(({ path }) => candidates.includes(path));
		if (standIn) return standIn;
		const path = candidates.find((candidate) => existsSync(candidate) && !statSync(candidate).isDirectory());
		return path === undefined
			? undefined
			: readPlanFile(project, isInside(project.plansDir, path) ? path : ownPath(project, path));
	};
	const named = /[/\\.]/.test(reference) ? fileAmong(paths) : undefined;
	if (named) return named;

	const plans = listPlans(project, elsewhere);
	if (/^\d+$/.test(reference) && plans[Number(reference) - 1]) return plans[Number(reference) - 1];
	const titled = plans.filter(({ plan }) => foldCase(plan.title) === foldCase(reference));
	// A short number is a position in the list, never the start of an id.
	const hex = /^(?!\d{1,3}$)(?:e-)?([0-9a-f]{1,6})$/i.exec(reference)?.[1]?.toLowerCase();
	const matches = titled.length > 0 || !hex ? titled : plans.filter((file) => epicIdOf(file)?.startsWith(`e-${hex}`));
	if (matches.length <= 1) return matches[0] ?? fileAmong(paths);
	const candidates = matches.map((file) => `${plans.indexOf(file) + 1} (${projectPath(project, file.path)})`);
	throw new FuelError('ambiguous_plan', `"${reference}" matches several plans: ${listSome(candidates)}.`, {
		hint: 'Name one by its number or its file.',
	});
}

/** A path for a new draft that nothing has taken. */
export function newDraftPath(project: Project, title: string, isTaken: (path: string) => boolean = existsSync): string {
	return freeDraftPaths(project, title, isTaken).next().value;
}

export function* freeDraftPaths(
	project: Project,
	title: string,
	isTaken: (path: string) => boolean,
): Generator<string, never> {
	const slug = slugOf(title);
	for (let attempt = 1; ; attempt++) {
		const path = join(project.plansDir, `draft-${slug}${attempt > 1 ? `-${attempt}` : ''}.md`);
		if (!isTaken(path)) yield path;
	}
}

export function epicPlanPath(project: Project, title: string, id: string): string {
	return join(project.plansDir, `${slugOf(title).replace(/^draft(-|$)/, 'plan-draft$1')}-${id}.md`);
}

/** The branch that a pattern of the configuration gives an epic. A draft has no id yet. */
export function branchFrom(pattern: string, { title, id = '{id}' }: { title: string; id?: string }): string {
	return pattern.replaceAll('{slug}', slugOf(title)).replaceAll('{id}', id);
}

/** Letters and digits of any script, short enough for every file system. It ends at a word, unless the first is too long. */
export function slugOf(title: string): string {
	const words =
		title
			.slice(0, 400)
			.normalize('NFKC')
			.toLowerCase()
			.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
	const letters = Array.from(words.join('-'));
	const wordEnd = [...letters, '-'].lastIndexOf('-', longestSlug);
	return letters.slice(0, wordEnd < 0 ? longestSlug : wordEnd).join('') || 'plan';
}

// The project's paths are free of links, while the user's may reach the same file through one.
function ownPath(project: Project, path: string): string {
	const real = realPath(path);
	return isInside(project.root, real) ? real : path;
}

function unreadable(path: string, problem: string): PlanFile {
	const findings: Plan['findings'] = [{ severity: 'error', code: 'unreadable', line: 1, message: problem }];
	return { ...planFileOf(path, Buffer.alloc(0)), problem, plan: { ...parsePlan(''), findings } };
}
