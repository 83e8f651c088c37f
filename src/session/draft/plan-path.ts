// Where a conversation's plan is: the name that a new draft takes, and the file that it has become since.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { findEpicPlan, newDraftPath, type PlanFile, readPlanFile, readPlanFiles } from '../../plan/store.ts';
import { errorCode, FuelError } from '../../system/errors.ts';
import { realPath } from '../../system/files.ts';
import { isInside, type Project, projectPath } from '../../project/project.ts';
import { conversationFile } from '../../project/conversations.ts';

/** Creating the file is what settles its name between two conversations. */
export function claimDraftPath(project: Project, title: string): string {
	if (!isInside(project.root, realPath(project.plansDir)))
		throw new FuelError('bad_plan', '.fuel/plans is a symlink to a folder outside the project.', {
			hint: 'Replace it with a real folder.',
		});
	mkdirSync(project.plansDir, { recursive: true });
	return newDraftPath(project, title, (path) => {
		// A draft of that name is on another branch, or in another worktree.
		if (existsSync(conversationFile(project, path))) return true;
		try {
			writeFileSync(path, '', { flag: 'wx' });
			return false;
		} catch (error) {
			if (errorCode(error) === 'EEXIST') return true;
			throw error;
		}
	});
}

export function requireReadable(project: Project, file: PlanFile): PlanFile {
	if (!file.problem) return file;
	throw new FuelError('bad_plan', `${projectPath(project, file.path)} cannot be read: ${file.problem}.`, {
		hint: 'Fix the plan file and try again.',
	});
}

/**
 * The plan as it is on disk now, or undefined if it is gone. An epic's plan is known by its id. A draft that was
 * renamed or accepted is known by its title and date, among the files whose names are not `oldNames`.
 */
export function findAgain(
	project: Project,
	{ path, plan }: PlanFile,
	id: string | undefined,
	oldNames: readonly string[],
): PlanFile | undefined {
	if (id !== undefined) return findEpicPlan(project, { id, planFile: projectPath(project, path) });
	if (existsSync(path)) return readPlanFile(project, path);
	if (plan.title === '') return undefined;
	return readPlanFiles(project).find(
		(file) =>
			!oldNames.includes(basename(file.path)) && file.plan.title === plan.title && file.plan.created === plan.created,
	);
}
