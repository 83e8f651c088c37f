import { note, print, printJson } from '../terminal/output.ts';
import { cleanLine } from '../terminal/text.ts';
import { driftWords, tally } from '../terminal/work.ts';
import { listDrift, planStandings } from '../tracker/plans/drift.ts';
import { listEpics } from '../tracker/work/epics.ts';
import { epicStatuses } from '../tracker/work/statuses.ts';
import { countTasks } from '../tracker/work/tasks.ts';
import type { status } from './catalog/see-work.ts';
import { explainEmpty } from './support/empty.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

export function run({ project, json }: Invocation<typeof status>): void {
	const { tasks, epics, plans } = withWork(project, (tracker) =>
		tracker.snapshot(() => ({
			tasks: countTasks(tracker),
			epics: listEpics(tracker),
			plans: listDrift(project, planStandings(tracker)),
		})),
	);
	const byStatus = Object.fromEntries(
		epicStatuses.map((name) => [name, epics.filter((epic) => epic.status === name).length]),
	);
	if (json) return printJson({ tasks, epics: { total: epics.length, ...byStatus }, plans });
	const { total, ready, open, blocked: _, ...others } = tasks;
	const line = (name: string, amount: number, parts: string): string => `${name}  ${amount}${parts && `: ${parts}`}`;
	print([
		line('Tasks', total, tally({ ready, blocked: open - ready, ...others })),
		line('Epics', epics.length, tally(byStatus)),
		...plans.map(({ plan_file, state }) => `Plan   ${cleanLine(plan_file)} (${driftWords[state]})`),
	]);
	if (total === 0) note(explainEmpty(project, 'tasks'));
}
