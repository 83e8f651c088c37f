// Adds one task to an epic and to its plan, and accepts nothing else that the plan's file may hold.
import { withKeys } from '../../plan/keys.ts';
import { errorsIn } from '../../plan/model.ts';
import { editItems } from '../../plan/ops/items.ts';
import { parsePlan } from '../../plan/parse.ts';
import { type ItemDraft, splitTitle } from '../../plan/write/render.ts';
import { specsOf } from '../../plan/specs.ts';
import { findEpicPlan } from '../../plan/store.ts';
import { FuelError } from '../../system/errors.ts';
import { usedKeys } from '../accept/preview.ts';
import type { Database } from '../db/database.ts';
import { addTask, requireTitle } from '../changes/add.ts';
import { editEpicPlan } from '../changes/close.ts';
import { acceptedPlan, criteriaOf, type Epic } from '../work/epics.ts';
import { getTask, listTasks, type Task } from '../work/tasks.ts';

export interface FixRequest {
	/** Its first line is the title. */
	text: string;
	/** Its own checks, before those of the epic. */
	verify?: string[];
	/** For the task alone: a log may hold secrets, and the plan is committed. */
	log?: string;
}

/** The task comes after the delivered work, and is held to all that this was held to. */
export function addFix(db: Database, epic: Epic, { text, verify: own = [], log }: FixRequest): Task {
	return db.change(() => {
		const { title, description } = splitTitle(requireTitle(text));
		const done = listTasks(db, { epicId: epic.id, statuses: ['done'] });
		const earlier = new Set(done.flatMap(({ blocked_by }) => blocked_by));
		const last = done.filter(({ id, plan_key }) => plan_key !== null && !earlier.has(id));
		const met = criteriaOf(db, epic.id).filter((criterion) => criterion.met);
		const verify = [...new Set([...own, ...[...done, ...met].flatMap((item) => item.verify)])];
		const fields = { title, description, verify, covers: met.map(({ key }) => key), type: 'fix' } as const;
		const place = { epic: epic.id, blockedBy: last.map(({ id }) => id) };
		const withLog = (said = ''): string => [said, log].filter(Boolean).join('\n\n');
		// A self-guided plan has no list of tasks. Its Progress Log names this one when it lands.
		if (epic.self_guided) return addTask(db, { ...fields, ...place, description: withLog(description) });

		const accepted = acceptedPlan(db, epic.id);
		const written = new Set(parsePlan(accepted).tasks.map(({ key }) => key));
		const after = last.flatMap(({ plan_key }) => (plan_key !== null && written.has(plan_key) ? [plan_key] : []));
		const item = { ...fields, after, key: freeKey(db, epic) };
		const plan = withItem(accepted, item);
		const spec = specsOf(withKeys(parsePlan(plan))).find(({ key }) => key === item.key);
		const { id } = addTask(db, { ...fields, ...place, description: withLog(spec?.description) });
		db.run('UPDATE tasks SET plan_key = ? WHERE id = ?', item.key, id);
		db.run('INSERT INTO planned VALUES (?, ?, ?)', epic.id, item.key, JSON.stringify(spec));
		db.run('UPDATE epics SET plan_markdown = ? WHERE id = ?', plan, epic.id);
		editEpicPlan(db, epic.id, (current) => withItem(current, item));
		return getTask(db, id);
	});
}

// The file may have new tasks that are not accepted yet.
function freeKey(db: Database, { id, plan_file }: Epic): string {
	const inFile = findEpicPlan(db.project, { id, planFile: plan_file })?.plan.tasks.map(({ key }) => key) ?? [];
	const numbers = [...usedKeys(db, id).keys(), ...inFile].map((key) =>
		Number(/^T(\d{1,11})/.exec(key ?? '')?.[1] ?? 0),
	);
	return `T${numbers.reduce((highest, number) => Math.max(highest, number), 0) + 1}`;
}

/** Text from a reviewer must never become a field, above all a command. */
function withItem(text: string, item: ItemDraft): string {
	const before = parsePlan(text);
	const edited = editItems(text, before, new Set(), [item]);
	const { tasks, findings } = parsePlan(edited);
	const gist = (task: ItemDraft | undefined): string =>
		JSON.stringify([task?.key, task?.title, task?.verify, task?.after]);
	const isSound =
		tasks.length === before.tasks.length + 1 && errorsIn(findings).length === errorsIn(before.findings).length;
	if (isSound && gist(tasks.at(-1)) === gist(item)) return edited;
	throw new FuelError('bad_plan', 'The task cannot be written into the plan so that it reads back the same.', {
		hint: 'Nothing was changed. See `fuel plan check`, or say it in plainer text.',
	});
}
