// Every reply has a bound, as it all goes into a model's context.
import { join } from 'node:path';
import { withoutItems } from '../plan/write/edit.ts';
import { errorsIn } from '../plan/model.ts';
import { parsePlan } from '../plan/parse.ts';
import { type PlanFile, planFileOf } from '../plan/store.ts';
import { FuelError } from '../system/errors.ts';
import { realPath } from '../system/files.ts';
import { isInside } from '../project/project.ts';
import { findKnownPlan } from '../tracker/plans/files.ts';
import { prompt } from '../project/prompts.ts';
import { truncate } from '../terminal/text.ts';
import { checkPlanFile } from '../tracker/accept/preview.ts';
import { getEpic, lookUpEpic } from '../tracker/work/epics.ts';
import { findEpic } from '../tracker/work/ids.ts';
import { planWithNotes } from '../tracker/plans/notes.ts';
import { blockersOf, countTasks, readyTasks, type Task } from '../tracker/work/tasks.ts';
import type { Database } from '../tracker/db/database.ts';

const limits = { page: 16_000, findings: 40, line: 200 };

export function readyReply(db: Database, { epic, limit }: { epic?: string; limit: number }): string {
	const epicId = epic ? findEpic(db, epic).id : undefined;
	const found = readyTasks(db, { epicId, forAgent: true, limit: limit + 1 });
	const tasks = found
		.slice(0, limit)
		.map(({ id, title, priority, epic_id }) => ({ id, title: short(title), priority, epic_id }));
	// With nothing to offer, the counts say why.
	return JSON.stringify({
		tasks,
		more: found.length > limit,
		counts: tasks.length > 0 ? undefined : countTasks(db),
	});
}

export function taskReply(db: Database, task: Task, offset: number): string {
	const { id, title, status, ready, priority, labels, epic_id, plan_key, files, verify, covers, description } = task;
	const after = blockersOf(db, id).map((blocker) => ({
		id: blocker.id,
		title: short(blocker.title),
		status: blocker.status,
	}));
	const plan = epic_id === null ? '' : planWithNotes(db, getEpic(db, epic_id));
	const whole = [
		JSON.stringify({ id, title, status, ready, priority, labels, epic_id, plan_key, files, verify, covers, after }),
		description,
		// The other tasks are most of a plan, and none of this task's business.
		withoutItems(plan, parsePlan(plan).tasks),
	]
		.filter(Boolean)
		.join('\n\n');
	let end = offset + limits.page;
	if (end >= whole.length) return whole.slice(offset);
	// Half of a surrogate pair is not valid text.
	if (/[\uD800-\uDBFF]/.test(whole.charAt(end - 1))) end--;
	return `${whole.slice(offset, end)}\n${prompt('mcp#cut', { left: whole.length - end, offset: end })}`;
}

export function statusReply({ id, title, status, verified }: Task): string {
	return JSON.stringify({ id, title: short(title), status, verified });
}

export function checkReply(
	db: Database,
	cwd: string,
	{ plan, markdown }: { plan?: string; markdown?: string },
): string {
	if ((plan === undefined) === (markdown === undefined))
		throw new FuelError('usage', 'Pass exactly one of `plan` and `markdown`.');
	const file = plan === undefined ? unsavedPlan(db, markdown ?? '') : projectPlan(db, plan, cwd);
	const findings = checkPlanFile(db, file);
	const errors = errorsIn(findings).length;
	return JSON.stringify({
		ok: errors === 0,
		errors,
		warnings: findings.length - errors,
		findings: findings.slice(0, limits.findings).map((finding) => ({ ...finding, message: short(finding.message) })),
	});
}

// Text with an epic's id is checked as that epic's own file, and not as a second copy of it.
function unsavedPlan(db: Database, markdown: string): PlanFile {
	const { root, plansDir } = db.project;
	const epic = lookUpEpic(db, parsePlan(markdown).id);
	return planFileOf(epic ? join(root, epic.plan_file) : join(plansDir, 'draft-unsaved.md'), Buffer.from(markdown));
}

// Findings quote the file, and the client's own rules on what may be read do not reach into this process.
function projectPlan(db: Database, reference: string, cwd: string): PlanFile {
	const file = findKnownPlan(db, reference, cwd);
	const path = realPath(file.path);
	if (isInside(db.project.root, path) && /\.(md|markdown)$/i.test(path)) return file;
	throw new FuelError('no_plan', `${reference} is not a Markdown file of this project.`, {
		hint: 'Pass its text as markdown.',
	});
}

function short(text: string): string {
	return truncate(text.slice(0, limits.line * 2), limits.line);
}
