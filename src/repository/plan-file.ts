// The plan of an epic that lands apart from the user's checkout. Their copy stays the one to edit, and the branch gets
// what they accepted. After the merge `git pull` brings the branch's copy, which nothing of Fuel's may stand against.
import { appendFileSync, copyFileSync, existsSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { appendNotes, notesIn } from '../plan/write/edit.ts';
import { noteSections } from '../plan/model.ts';
import { parsePlan } from '../plan/parse.ts';
import { findEpicPlan } from '../plan/store.ts';
import { projectPath } from '../project/project.ts';
import { decodeText } from '../system/encoding.ts';
import { listFolder, readIfPresent, writeFileAtomic } from '../system/files.ts';
import { literalPath } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { planWithNotes } from '../tracker/plans/notes.ts';
import { withTicks } from '../tracker/changes/close.ts';
import { criteriaOf, getEpic } from '../tracker/work/epics.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import type { Repository } from './repository.ts';

/** From the top of the repository. */
export function planPathOf(db: Database, { prefix }: Repository, epicId: string): string {
	const planFile = getEpic(db, epicId).plan_file;
	const found = findEpicPlan(db.project, { id: epicId, planFile });
	return prefix + (found ? projectPath(db.project, found.path) : planFile);
}

/** Whether `target` is the epic's own branch, and the user is on another. */
export async function landsApart(
	db: Database,
	{ git }: Repository,
	epicId: string,
	target: string | undefined,
): Promise<boolean> {
	return getEpic(db, epicId).branch === target && target !== (await git.run(['branch', '--show-current']));
}

/**
 * A pull refuses to overwrite a changed file, so a plan that is committed and unchanged is left so.
 * Undefined unless `target` is the epic's own branch and the user is on another.
 */
export async function editsPlanApart(
	db: Database,
	repository: Repository,
	epicId: string | null,
	target: string | undefined,
): Promise<boolean | undefined> {
	if (epicId === null || !(await landsApart(db, repository, epicId, target))) return undefined;
	const path = literalPath(planPathOf(db, repository, epicId));
	return (
		(await repository.git.run([
			'--no-optional-locks',
			'status',
			'--porcelain',
			'-unormal',
			'--ignored',
			'--',
			path,
		])) !== ''
	);
}

/** A pull refuses to overwrite an untracked file too, unless git ignores it. Gives a warning when that begins. */
export async function tendPlan(db: Database, repository: Repository, epicId: string): Promise<string | undefined> {
	const { branch } = getEpic(db, epicId);
	if (!(await landsApart(db, repository, epicId, branch ?? undefined))) return undefined;
	const path = planPathOf(db, repository, epicId);
	const copy = join(repository.git.cwd, path);
	// Git deletes it when the user looks at the epic's branch and switches back.
	if (!existsSync(copy) && (await isIgnored(repository, path))) writeFileAtomic(copy, planForBranch(db, epicId, ''));
	const untracked = await repository.git.run(['ls-files', '--others', '--exclude-standard', '--', literalPath(path)]);
	if (untracked === '' || /[\r\n]/.test(path)) return undefined;
	const file = join(repository.commonDir, 'info', 'exclude');
	const lead = /[^\n]$/.test(readIfPresent(file)?.toString() ?? '') ? '\n' : '';
	mkdirSync(dirname(file), { recursive: true });
	appendFileSync(file, `${lead}# Fuel commits this plan on its epic's branch.\n/${path.replace(/[\\*?[]/g, '\\$&')}\n`);
	return `${path} is not committed, so git will replace it when you pull the merge or switch to ${branch}. Accept your edits of it before the last task runs.`;
}

/**
 * Git replaces such an ignored plan without a word, so it gets a second name in the git directory. As a hard link, that
 * also gets later edits, from an editor that saves in place. Gives a warning if it has lines that the branch lacks.
 */
export async function keepPlanCopy(db: Database, repository: Repository, epicId: string): Promise<string | undefined> {
	const { branch } = getEpic(db, epicId);
	if (branch === null) return undefined;
	const path = planPathOf(db, repository, epicId);
	const file = join(repository.git.cwd, path);
	if (!existsSync(file) || !(await isIgnored(repository, path))) return undefined;
	const onBranch = await repository.git.attempt(['cat-file', 'blob', `refs/heads/${branch}:${path}`]);
	if (!onBranch.ok) return undefined;
	const textOf = (each: string): string => decodeText(readIfPresent(each) ?? Buffer.alloc(0));
	const text = textOf(file);
	const folder = join(repository.commonDir, 'fuel-plans', epicId);
	const earlier = listFolder(folder).map((name) => join(folder, name));
	const copy = join(folder, `${Date.now()}.md`);
	mkdirSync(folder, { recursive: true });
	try {
		linkSync(file, copy);
	} catch {
		copyFileSync(file, copy);
	}
	for (const each of earlier) if (!hasLinesBeyond(textOf(each), text)) rmSync(each);
	return hasLinesBeyond(text, onBranch.stdout)
		? `${path} has edits that ${branch} lacks, and a pull of the merge will replace it. A copy is kept as ${copy}.`
		: undefined;
}

// Ticks and layout aside.
function hasLinesBeyond(text: string, other: string): boolean {
	const linesOf = (each: string): string[] => each.split('\n').map((line) => line.replace(/\[[xX]\]/, '[ ]').trim());
	const known = new Set(['', ...linesOf(other)]);
	return linesOf(text).some((line) => !known.has(line));
}

/** A project that keeps its plans out of git gets none on a branch either. */
export async function sharesPlans(repository: Repository): Promise<boolean> {
	return !(await isIgnored(repository, `${repository.prefix}.fuel/plans/any.md`));
}

/** The branch's own text while it says what was accepted, and else the accepted one with its ticks and notes. */
export function planForBranch(db: Database, epicId: string, onBranch: string): string {
	const accepted = planWithNotes(db, getEpic(db, epicId));
	if (parsePlan(onBranch).wording === parsePlan(accepted).wording) return onBranch;
	const done = [
		...listTasks(db, { epicId, statuses: ['done'] }).flatMap(({ plan_key }) => plan_key ?? []),
		...criteriaOf(db, epicId).flatMap(({ key, met }) => (met ? [key] : [])),
	];
	return noteSections.reduce(
		(text, name) => appendNotes(text, name, notesIn(onBranch, name)),
		withTicks(db, epicId, accepted, new Map(done.map((key) => [key, true]))),
	);
}

/** The draft that the plan was before it was accepted, which may have been committed under that name. */
export function formerDraft({ git }: Repository, planPath: string): string | undefined {
	const draft = `${dirname(planPath)}/draft-${basename(planPath).replace(/-e-[0-9a-f]{6}\.md$/, '.md')}`;
	return existsSync(join(git.cwd, draft)) ? undefined : draft;
}

async function isIgnored({ git }: Repository, path: string): Promise<boolean> {
	return (await git.attempt(['check-ignore', '-q', '--', path])).ok;
}
