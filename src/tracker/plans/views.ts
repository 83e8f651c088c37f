// Plans as `fuel plan list` and `fuel plan show` give them: the file, and how it stands to the database.
import { errorsIn, type Finding, type Mode, type PlanCriterion, type PlanTask } from '../../plan/model.ts';
import { comparePlans, epicIdOf, type PlanFile, planFileOf } from '../../plan/store.ts';
import { projectPath } from '../../project/project.ts';
import { previewAlone, stateOf } from '../accept/preview.ts';
import { type AcceptanceSummary, summarize } from '../accept/summary.ts';
import { type PlanStanding, planStandings } from './drift.ts';
import { knownPlans } from './files.ts';
import { withProgress } from './progress.ts';
import { lookUpEpic } from '../work/epics.ts';
import type { EpicStatus, TaskStatus } from '../work/statuses.ts';
import type { Database } from '../db/database.ts';

export interface PlanRow {
	/** Null for a file outside .fuel/plans. */
	index: number | null;
	title: string;
	state: PlanStanding['state'];
	epic_id: string | null;
	epic_status: EpicStatus | null;
	mode: Mode;
	item_count: number;
	error_count: number;
	created: string | null;
	plan_file: string;
	/** The branch that has the plan, where this checkout has none or an older one. */
	plan_branch: string | null;
}

type Described<Item> = Omit<Item, 'key' | 'box' | 'endLine'> & { key: string };

export interface PlanView extends PlanRow, Pick<AcceptanceSummary, 'waves' | 'critical_path' | 'parallelism'> {
	/** `id` and `status` are those of the item's task, once it has one. */
	items: (Described<PlanTask> & { index: number; id: string | null; status: TaskStatus | null })[];
	criteria: Described<PlanCriterion>[];
	findings: Finding[];
	markdown: string;
}

export function listPlanRows(db: Database): PlanRow[] {
	return planStandings(db)
		.sort((left, right) => comparePlans(left.file, right.file))
		.map((standing, index) => rowOf(db, standing, index + 1));
}

/** A committed file gets its ticks and notes only with the plan's next commit. */
export function upToDate(db: Database, file: PlanFile): PlanFile {
	const epic = lookUpEpic(db, epicIdOf(file));
	const text = epic ? withProgress(db, epic.id, file.text) : file.text;
	return text === file.text ? file : planFileOf(file.path, Buffer.from(text), file.branch);
}

export function viewPlan(db: Database, file: PlanFile): PlanView {
	const acceptance = previewAlone(db, file);
	const { plan, tasks, findings, epicId } = acceptance;
	const errors = errorsIn(findings);
	const place = knownPlans(db)
		.sort(comparePlans)
		.findIndex(({ path }) => path === file.path);
	const { waves, critical_path, parallelism } = summarize(db.project, acceptance);
	const byKey = new Map(tasks.map((task) => [task.plan_key, task]));
	return {
		...rowOf(db, { file, state: stateOf(acceptance), epicId, errors }, place < 0 ? null : place + 1),
		items: plan.tasks.map(({ box: _box, endLine: _endLine, ...item }, index) => {
			const task = byKey.get(item.key);
			return { index: index + 1, ...item, id: task?.id ?? null, status: task?.status ?? null };
		}),
		criteria: plan.criteria.map(({ box: _box, endLine: _endLine, ...criterion }) => criterion),
		waves,
		critical_path,
		parallelism,
		findings,
		markdown: file.text,
	};
}

function rowOf(db: Database, { file, state, epicId, errors }: PlanStanding, index: number | null): PlanRow {
	const { title, mode, tasks, created } = file.plan;
	return {
		index,
		title,
		state,
		epic_id: epicId ?? null,
		epic_status: lookUpEpic(db, epicId)?.status ?? null,
		mode,
		item_count: tasks.length,
		error_count: errors.length,
		created: created ?? null,
		plan_file: projectPath(db.project, file.path),
		plan_branch: file.branch ?? null,
	};
}
