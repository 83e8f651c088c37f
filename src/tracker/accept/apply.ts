import { firstError } from '../../plan/check.ts';
import { describeCycle, findCycle } from '../../plan/graph.ts';
import { isRetired } from '../../plan/model.ts';
import { FuelError } from '../../system/errors.ts';
import { realPath, sameBytes } from '../../system/files.ts';
import type { StagedFiles } from '../../system/journal.ts';
import { readConversation } from '../../project/conversations.ts';
import { headCommit } from '../../project/head.ts';
import { isInside, projectPath } from '../../project/project.ts';
import { writeBranch } from '../work/epic-branch.ts';
import { releaseChecks } from '../work/checks.ts';
import { allCriteriaOf, type Epic, getEpic } from '../work/epics.ts';
import { newId } from '../work/ids.ts';
import { blockerIds } from '../work/task-rows.ts';
import type { Database } from '../db/database.ts';
import { isLeftAlone, stagePlanFile } from './plan-file.ts';
import { type Acceptance, previewAcceptance } from './preview.ts';
import { writeDependencies, writeTasks } from './write-tasks.ts';

export interface ApplyOptions {
	/** Holds the epic. One that is paused already stays so either way. */
	paused: boolean;
}

/**
 * Applies what was previewed, rows and files, in one transaction. Throws `stale_preview` if the file or the tracker has
 * changed in a way that gives another result. The file need not be on disk yet if it is staged in an outer `change`.
 */
export function applyAcceptances(db: Database, previews: readonly Acceptance[], { paused }: ApplyOptions): Epic[] {
	return db.change((files) => {
		const written = previews.map((preview) => {
			const acceptance = confirm(db, files, preview);
			return { acceptance, id: writeEpic(db, files, acceptance, paused) };
		});
		// After every task exists, as plans that are accepted together may wait for each other.
		for (const { acceptance, id } of written) writeDependencies(db, id, acceptance);
		if (written.length > 1)
			refuseCycle(
				db,
				written.map(({ id }) => id),
			);
		return written.map(({ id }) => getEpic(db, id));
	});
}

export function applyAcceptance(db: Database, preview: Acceptance, options: ApplyOptions): Epic {
	const [epic] = applyAcceptances(db, [preview], options);
	if (!epic) throw new Error('Accepting gave no epic.');
	return epic;
}

/** Throws the plan's first error, if it has one. `path` is for when the user named no one file. */
export function requireAcceptable({ findings }: Pick<Acceptance, 'findings'>, path?: string): void {
	const error = firstError(findings);
	if (!error) return;
	// A plan that seems empty usually has tasks in the wrong form or place.
	const missed = findings.find(({ code }) => code === 'not_an_item' || code === 'stray_checkbox');
	const isExplained = error.code === 'nothing_to_do' && missed;
	const { line, message } = isExplained ? { ...missed, message: `nothing to do: ${missed.message}` } : error;
	const reason = `${path ? `${path}, ` : ''}line ${line}: ${message}`.replace(/\s+/g, ' ');
	throw new FuelError('bad_plan', `Failed to parse draft plan: ${reason}`, {
		hint: 'Fix the plan file and try again.',
	});
}

function confirm(db: Database, files: StagedFiles, preview: Acceptance): Acceptance {
	const { file, options } = preview;
	requireAcceptable(preview);
	const current = previewAcceptance(db, file, options);
	const isOutdated = file.branch === undefined && !options.keepsFile && !sameBytes(files.read(file.path), file.bytes);
	if (isOutdated || summary(current) !== summary(preview)) {
		throw new FuelError(
			'stale_preview',
			`${projectPath(db.project, file.path)} or its tasks changed since the preview.`,
			{
				hint: 'Nothing was changed. Try again.',
			},
		);
	}
	requireAcceptable(current);
	return current;
}

function summary({ kind, added, updated, closed, cancelled, criteria, moves }: Acceptance): string {
	const updates = updated.map(({ task, fields, reopens, pauses }) => [task.id, fields, reopens, pauses]);
	return JSON.stringify([
		kind,
		added.map(({ key }) => key),
		updates,
		closed.map(({ task }) => task.id),
		cancelled.map(({ id }) => id),
		criteria,
		[...moves],
	]);
}

function writeEpic(db: Database, files: StagedFiles, acceptance: Acceptance, paused: boolean): string {
	const { project } = db;
	const { plan, file, criteria } = acceptance;
	const id = acceptance.epicId ?? newId(db, 'epic');
	const { userWords, images } = readConversation(project, acceptance.epicId ?? file.path);
	const { path, text } = isLeftAlone(project, acceptance, id) ? file : stagePlanFile(project, files, acceptance, id);
	db.run(
		`INSERT INTO epics (id, title, paused, self_guided, plan_file, source, created_at, has_deferred, plan_markdown)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET title = excluded.title, paused = max(paused, excluded.paused), self_guided = excluded.self_guided,
			plan_file = excluded.plan_file, has_deferred = excluded.has_deferred, plan_markdown = excluded.plan_markdown`,
		id,
		plan.title,
		Number(paused),
		Number(plan.mode === 'self-guided'),
		projectPath(project, path),
		isInside(project.plansDir, file.path) ? null : projectPath(project, realPath(file.path)),
		new Date().toISOString(),
		Number(acceptance.kept.some(({ reason }) => reason === 'running')),
		text,
	);
	if (acceptance.changesBranch) writeBranch(db, id, { name: plan.branch ?? null, line: plan.branch ?? null });
	if (acceptance.isReworded && file.branch === undefined && !acceptance.options.keepsFile)
		writeBranch(db, id, { old_copy: null });
	if (userWords) db.run('UPDATE epics SET user_words = ? WHERE id = ?', userWords, id);
	if (images) db.run('UPDATE epics SET images = ? WHERE id = ?', JSON.stringify(images), id);
	db.run(
		'UPDATE epics SET approved_commit = ?, issue = ? WHERE id = ?',
		headCommit(project, db.env) ?? null,
		plan.issue ?? null,
		id,
	);
	const formerChecks = [
		...allCriteriaOf(db, id),
		...acceptance.updated.flatMap(({ base }) => base ?? []),
		...criteria.all.filter(isRetired),
	];
	db.run('DELETE FROM criteria WHERE epic_id = ?', id);
	for (const [position, { key, text: words, description, verify, met, proof, proof_note }] of criteria.all.entries()) {
		db.run(
			'INSERT INTO criteria VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
			id,
			key,
			position,
			words,
			description,
			JSON.stringify(verify),
			Number(met),
			proof,
			proof_note,
		);
	}
	writeTasks(db, id, acceptance);
	releaseChecks(db, id, droppedChecks(formerChecks, acceptance));
	return id;
}

// What a task's own update has kept is not dropped, though that task may be a fix.
function droppedChecks(former: readonly { verify: string[] }[], { updated, criteria }: Acceptance): string[] {
	const kept = new Set(
		[...updated.map(({ spec }) => spec), ...criteria.all.filter((one) => !isRetired(one))].flatMap(
			({ verify }) => verify,
		),
	);
	return former.flatMap(({ verify }) => verify).filter((command) => !kept.has(command));
}

function refuseCycle(db: Database, epicIds: string[]): void {
	const ids = db.column<string>(
		'SELECT id FROM tasks WHERE epic_id IN (SELECT value FROM json_each(?))',
		JSON.stringify(epicIds),
	);
	const cycle = findCycle(ids, (id) => blockerIds(db, id));
	if (!cycle) return;
	const names = cycle.flatMap((id) =>
		db.column<string>("SELECT coalesce(epic_id || '/' || plan_key, id) FROM tasks WHERE id = ?", id),
	);
	throw new FuelError('cycle', `These plans wait for each other: ${describeCycle(names)}.`, {
		hint: 'Fix the plan files and try again.',
	});
}
