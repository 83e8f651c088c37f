// The plan of an epic that lands apart from the user's checkout. Their copy stays the one to edit, and the branch gets
// what they accepted. After the merge `git pull` brings the branch's copy, which nothing of Fuel's may stand against.
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { appendNotes, notesIn } from '../../plan/write/edit.ts';
import { noteSections } from '../../plan/model.ts';
import { parsePlan } from '../../plan/parse.ts';
import { findEpicPlan } from '../../plan/store.ts';
import { projectPath } from '../../project/project.ts';
import { readIfPresent, writeFileAtomic } from '../../system/files.ts';
import { literalPath } from '../../system/git.ts';
import type { Database } from '../../tracker/db/database.ts';
import { planWithNotes } from '../../tracker/plans/notes.ts';
import { withTicks } from '../../tracker/work/close.ts';
import { criteriaOf, getEpic } from '../../tracker/work/epics.ts';
import { listTasks } from '../../tracker/work/tasks.ts';
import type { Repository } from '../workspace/repository.ts';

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

/** A pull refuses to overwrite an untracked file too, unless git ignores it. */
export async function tendPlan(db: Database, repository: Repository, epicId: string): Promise<void> {
	if (!(await landsApart(db, repository, epicId, getEpic(db, epicId).branch ?? undefined))) return;
	const path = planPathOf(db, repository, epicId);
	const copy = join(repository.git.cwd, path);
	// Git deletes it when the user looks at the epic's branch and switches back.
	if (!existsSync(copy) && (await isIgnored(repository, path))) writeFileAtomic(copy, planForBranch(db, epicId, ''));
	const untracked = await repository.git.run(['ls-files', '--others', '--exclude-standard', '--', literalPath(path)]);
	if (untracked === '' || /[\r\n]/.test(path)) return;
	const file = join(repository.commonDir, 'info', 'exclude');
	const lead = /[^\n]$/.test(readIfPresent(file)?.toString() ?? '') ? '\n' : '';
	mkdirSync(dirname(file), { recursive: true });
	appendFileSync(file, `${lead}# Fuel commits this plan on its epic's branch.\n/${path.replace(/[\\*?[]/g, '\\$&')}\n`);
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
