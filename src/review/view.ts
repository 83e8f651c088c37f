import { createHash } from 'node:crypto';
import type { Preview } from '../session/approval/approval.ts';
import { reveal } from '../terminal/text.ts';
import type { AcceptanceSummary } from '../tracker/accept/summary.ts';
import type { Task } from '../tracker/work/tasks.ts';
import type { PlanView, RevisionView, TaskState, TaskView } from './protocol.ts';

export type Revision = RevisionView & { text: string };

export function planView({ acceptance, summary }: Preview, revisions: readonly Revision[]): PlanView {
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
		text: file.text,
		epic: epic ? { id: epic.id, status: epic.status, accepted } : null,
		summary: withRevealedCommands(summary),
		tasks: specs.map(({ key, title, done, after, covers, files, verify }): TaskView => {
			const task = added.has(key) ? undefined : tracked.get(key);
			return {
				key,
				id: task?.id ?? null,
				title,
				line: lines.get(key) ?? plan.titleAt?.line ?? 1,
				state: task ? stateOf(task) : done ? 'done' : 'planned',
				stopReason: task?.stop_reason ?? null,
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
	return { ...summary, verify: summary.verify.map(({ command, keys }) => ({ command: reveal(command), keys })) };
}

function stateOf({ status, ready }: Task): TaskState {
	if (status !== 'open') return status;
	return ready ? 'ready' : 'waiting';
}
