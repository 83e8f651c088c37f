// Finding the plan that a conversation goes on with.
import { basename, join } from 'node:path';
import { epicIdOf, lookUpPlan, type PlanFile, readPlanFile } from '../../plan/store.ts';
import { FuelError } from '../../system/errors.ts';
import { listFolder, writeFileAtomic } from '../../system/files.ts';
import { isInside, type Project, projectPath } from '../../project/project.ts';
import { count, listSome } from '../../system/words.ts';
import { conversationFile } from '../../project/conversations.ts';
import { planStandings } from '../../tracker/plans/drift.ts';
import { bringBack, findKnownPlan, planOfEpic, plansOnBranches } from '../../tracker/plans/files.ts';
import { currentPlan } from '../../tracker/plans/progress.ts';
import { type Epic, lookUpEpic } from '../../tracker/work/epics.ts';
import { findEpic, matchIds } from '../../tracker/work/ids.ts';
import type { Tracker } from '../../tracker/tracker.ts';
import { requireReadable } from './plan-path.ts';

export interface Resumable {
	file: PlanFile;
	notices: string[];
	asksToPause: boolean;
}

/** A draft, or an epic's plan. That of a running epic is refused unless the user can be asked to pause it. */
export function findResumable(tracker: Tracker, reference: string, cwd: string, canAsk: boolean): Resumable {
	const { project } = tracker;
	return tracker.use((db) => {
		const named =
			/^e-/i.test(reference) && matchIds(db, reference, ['epic']).length > 0
				? undefined
				: lookUpPlan(project, reference, cwd, plansOnBranches(db));
		if (!named && matchIds(db, reference, ['epic', 'task']).length === 0) {
			throw new FuelError('no_plan', `No epic or draft matches "${reference}".`, {
				hint: 'See `fuel plan list`. To start a new plan with this text, use `fuel plan -m TEXT`.',
			});
		}
		const epic = named ? lookUpEpic(db, epicIdOf(named)) : findEpic(db, reference);
		if (!canAsk) requireAtRest(epic);

		const found = named ?? (epic && planOfEpic(db, epic.id));
		const notices =
			found || !epic
				? []
				: [`${epic.plan_file} was missing from this checkout, so Fuel restored the last accepted version.`];
		if (found?.branch) notices.push(`${projectPath(project, found.path)} was brought back from ${found.branch}.`);
		if (!found && epic) writeFileAtomic(join(project.root, epic.plan_file), currentPlan(db, epic.id));
		const file = requireOwnPlan(
			project,
			found ? bringBack(found) : readPlanFile(project, join(project.root, epic?.plan_file ?? '')),
		);
		return { file, notices: [resumingLine(project, file, epic), ...notices], asksToPause: !isAtRest(epic) };
	});
}

/** The plan that is named, or else the one in question: the only draft or changed plan, or the only plan of all. */
export function planAtHand(tracker: Tracker, reference: string | undefined, cwd: string): PlanFile {
	const { project } = tracker;
	const file = reference === undefined ? onlyPlan(tracker) : tracker.use((db) => findKnownPlan(db, reference, cwd));
	if (file.text.trim() !== '') return file;
	throw new FuelError('bad_plan', `${projectPath(project, file.path)} has no plan: ${file.problem ?? 'it is empty'}.`, {
		hint: 'Fix the plan file and try again.',
	});
}

function onlyPlan(tracker: Tracker): PlanFile {
	const standings = tracker.use(planStandings);
	const pending = standings.filter(({ state }) => state !== 'accepted');
	const [only, ...others] = (pending.length > 0 ? pending : standings).map(({ file }) => file);
	if (!only) throw new FuelError('no_plan', 'There is no plan yet.', { hint: 'Start one with `fuel plan`.' });
	if (others.length === 0) return only;
	const names = [only, ...others].map(({ path }) => basename(path));
	throw new FuelError('ambiguous_plan', `There are several plans: ${listSome(names)}.`, {
		hint: 'Name one by its file, or by its number in `fuel plan list`.',
	});
}

/** Whether nothing of it can run. */
export function isAtRest(epic: Epic | undefined): boolean {
	return !epic || epic.paused || epic.status === 'done' || epic.status === 'cancelled';
}

export function requireAtRest(epic: Epic | undefined): void {
	if (!epic || isAtRest(epic)) return;
	throw new FuelError('not_paused', `${epic.id} is not paused, so its plan may be running.`, {
		hint: `Pause it first with \`fuel pause ${epic.id}\`.`,
	});
}

/** A conversation changes its plan in place, so the file has to be one of Fuel's. */
export function requireOwnPlan(project: Project, file: PlanFile): PlanFile {
	const name = projectPath(project, file.path);
	if (isInside(project.plansDir, requireReadable(project, file).path)) return file;
	throw new FuelError('outside_plans', `${name} is not in .fuel/plans.`, {
		hint: `Start a conversation from it with \`fuel plan --from ${name}\`.`,
	});
}

/** The drafts that are waiting, those with a conversation first. */
export function draftNotices(project: Project): string[] {
	const stored = new Set(listFolder(project.conversationsDir).map((name) => join(project.conversationsDir, name)));
	const hasConversation = (name: string): number => Number(stored.has(conversationFile(project, name)));
	const drafts = listFolder(project.plansDir)
		.filter((name) => /^draft-.*\.md$/.test(name))
		.sort((left, right) => hasConversation(right) - hasConversation(left));
	const commands = listSome(
		drafts.map((name) => `\`fuel plan ${name}\``),
		3,
	);
	return drafts.length > 0
		? [`${drafts.length > 1 ? `${drafts.length} drafts are` : 'A draft is'} waiting. Resume with ${commands}.`]
		: [];
}

function resumingLine(project: Project, file: PlanFile, epic: Epic | undefined): string {
	const state = epic
		? `${epic.id}, ${epic.status.replace('_', ' ')}, ${epic.tasks_done} of ${count(epic.tasks_total, 'task')} done`
		: projectPath(project, file.path);
	return `Resuming "${file.plan.title}" (${state}).`;
}
