import { createHash } from 'node:crypto';
import { changedFields } from '../plan/specs.ts';
import type { Preview } from '../session/approval/approval.ts';
import { reveal } from '../terminal/text.ts';
import { tasksAfter } from '../tracker/accept/outcome.ts';
import type { AcceptanceSummary } from '../tracker/accept/summary.ts';
import { adviceFor } from '../tracker/work/readiness.ts';
import type { Task } from '../tracker/work/tasks.ts';
import type { PlanView, RevisionView, TaskState, TaskView } from './protocol.ts';
import type { ReadMark } from './unread.ts';

export type Revision = RevisionView & { text: string };

const stopCauses: Record<string, string> = {
	budget_exceeded: 'It ran out of budget.',
	dependency_blocked: 'Something that it needs is missing.',
	verify_missing: 'It has no check that Fuel can run.',
	replan_required: 'It cannot be done as planned.',
};

export function planView(
	{ acceptance, summary }: Preview,
	revisions: readonly Revision[],
	mark: ReadMark,
): Omit<PlanView, 'screenshots'> {
	const { plan, file, epic, specs } = acceptance;
	const added = new Set(acceptance.added.map(({ key }) => key));
	const tracked = new Map(acceptance.tasks.map((task) => [task.plan_key, task]));
	const lines = new Map(plan.tasks.map(({ key, line }) => [key, line]));
	const accepted = createHash('sha256')
		.update(revisions.find(({ isAccepted }) => isAccepted)?.text ?? '')
		.digest('hex');
	return {
		revision: revisions.at(-1)?.number ?? 1,
		revisions: revisions.map(({ number, author, summary: change, isAccepted }) => ({
			number,
			author,
			summary: change,
			isAccepted,
		})),
		...mark.changesIn(revisions),
		text: file.text,
		epic: epic ? { id: epic.id, status: epic.status, accepted } : null,
		summary: withRevealedCommands(summary),
		tasks: tasksAfter(acceptance).map((spec, index): TaskView => {
			const { key, title, done, after, covers, files, verify } = spec;
			const changed = changedFields(specs[index] ?? spec, spec);
			const task = added.has(key) ? undefined : tracked.get(key);
			return {
				key,
				id: task?.id ?? null,
				title,
				line: lines.get(key) ?? plan.titleAt?.line ?? 1,
				state: task ? stateOf(task) : done ? 'done' : 'planned',
				stop: task?.stop_reason ? describeStop(task) : null,
				differs: (['title', 'after', 'verify'] as const).filter((field) => changed.includes(field)),
				after,
				covers,
				files,
				verify: verify.map(reveal),
			};
		}),
		criteria: plan.criteria.map(({ key, title, line, verify }, index) => ({
			key,
			title,
			line,
			met: summary.criteria[index]?.met ?? false,
			verify: verify.map(reveal),
		})),
	};
}

/** A browser obeys the marks that reorder text as a terminal does, and these commands run with the user's rights. */
export function withRevealedCommands(summary: AcceptanceSummary): AcceptanceSummary {
	return {
		...summary,
		verify: summary.verify.map((entry) => ({ ...entry, command: reveal(entry.command) })),
		project_verify: summary.project_verify.map(reveal),
	};
}

function describeStop(task: Task): string {
	const cause = task.question?.text ?? stopCauses[task.stop_reason ?? ''];
	return [...new Set([cause, task.close_reason, adviceFor(task)])].filter(Boolean).join(' ');
}

function stateOf({ status, ready }: Task): TaskState {
	if (status !== 'open') return status;
	return ready ? 'ready' : 'waiting';
}
