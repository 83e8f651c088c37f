// What accepting does to files: the plan gets its id, keys and ticks, and a draft takes its epic's name.
import { basename } from 'node:path';
import { appendNotes, notesIn, stampPlan } from '../../plan/write/edit.ts';
import { isSameButForProgress } from '../../plan/write/unparsed.ts';
import { type ItemPosition, noteSections } from '../../plan/model.ts';
import { epicIdOf, epicPlanPath, findEpicPlan } from '../../plan/store.ts';
import { FuelError } from '../../system/errors.ts';
import type { StagedFiles } from '../../system/journal.ts';
import { conversationFiles } from '../../project/conversations.ts';
import { isInside, type Project, projectPath } from '../../project/project.ts';
import type { Acceptance } from './preview.ts';

/** Ticks alone are not worth a change to a file that may be committed: it would stand in the way of the next pull. */
export function isLeftAlone(project: Project, acceptance: Acceptance, id: string): boolean {
	const { file, epic, isReworded, criteria } = acceptance;
	if (file.branch !== undefined || acceptance.options.keepsFile) return true;
	const isHome = epic?.plan_file === projectPath(project, file.path);
	return (
		isHome &&
		!isReworded &&
		criteria.rewritten.length === 0 &&
		isSameButForProgress(stampedText(acceptance, id), file.text, () => true)
	);
}

export function stagePlanFile(
	project: Project,
	files: StagedFiles,
	acceptance: Acceptance,
	id: string,
): { path: string; text: string } {
	const { file, epic, plan } = acceptance;
	let text = stampedText(acceptance, id);
	let path = file.path;
	if (!isInside(project.plansDir, file.path)) {
		const copy = epic && findEpicPlan(project, { id, planFile: epic.plan_file });
		for (const name of noteSections) text = appendNotes(text, name, copy ? notesIn(copy.text, name) : []);
		path = copy?.path ?? freePath(project, files, plan.title, id);
	} else if (epicIdOf(file) === undefined || basename(file.path).startsWith('draft-')) {
		// Without a time of day to order it, a plan is listed by its file name, which therefore stays.
		path = freePath(
			project,
			files,
			plan.created?.includes('T') ? plan.title : basename(file.path).replace(/^draft-|\.md$/gi, ''),
			id,
		);
		files.remove(file.path);
		const moved = conversationFiles(project, id);
		for (const [index, from] of conversationFiles(project, file.path).entries()) {
			const [bytes, to] = [files.read(from), moved[index]];
			if (!bytes || !to) continue;
			files.write(to, bytes);
			files.remove(from);
		}
	}
	files.write(path, text === file.text ? file.bytes : Buffer.from(text));
	return { path, text };
}

/** The file's text as accepting writes it. */
export function stampedText(
	{ file, plan, tasks, added, criteria }: Omit<Acceptance, 'isReworded'>,
	id: string,
): string {
	const keys = new Map<ItemPosition, string>();
	const ticks = new Map<ItemPosition, boolean>();
	const addedKeys = new Set(added.map(({ key }) => key));
	const done = new Set(tasks.filter(({ status }) => status === 'done').map(({ plan_key }) => plan_key));
	for (const [index, task] of plan.tasks.entries()) {
		if (file.plan.tasks[index]?.key === undefined) keys.set(task, task.key);
		if (done.has(task.key) && !addedKeys.has(task.key)) ticks.set(task, true);
	}
	for (const [index, criterion] of plan.criteria.entries()) {
		if (file.plan.criteria[index]?.key === undefined) keys.set(criterion, criterion.key);
		ticks.set(criterion, criteria.all[index]?.met ?? false);
	}
	const mode = plan.mode === file.plan.mode ? undefined : plan.mode;
	return stampPlan(file.text, file.plan, { id, keys, ticks, mode, created: plan.created });
}

function freePath(project: Project, files: StagedFiles, name: string, id: string): string {
	const path = epicPlanPath(project, name, id);
	if (files.read(path) === undefined) return path;
	throw new FuelError('plan_exists', `${projectPath(project, path)} is already a plan of ${id}.`, {
		hint: 'Accept that file, or remove it.',
	});
}
