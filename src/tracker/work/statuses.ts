export const taskStatuses = ['open', 'in_progress', 'review', 'paused', 'failed', 'done', 'cancelled'] as const;
export const epicStatuses = ['paused', 'open', 'in_progress', 'done', 'cancelled'] as const;

export type TaskStatus = (typeof taskStatuses)[number];
export type EpicStatus = (typeof epicStatuses)[number];

/** The label that keeps a task from agents. */
export const needsHuman = 'needs-human';

/** The reason recorded for a task that accepting cancels. */
export const removedFromPlan = 'removed from the plan';

/** A finished task blocks nothing. */
export function isFinished(status: TaskStatus | EpicStatus): boolean {
	return status === 'done' || status === 'cancelled';
}

export function isRunning(status: TaskStatus): boolean {
	return status === 'in_progress' || status === 'review';
}

export const unfinishedStatuses = taskStatuses.filter((status) => !isFinished(status));

/** The reason with which a task in review is closed when the user merges its branch. */
export const mergedByHand = 'merged by hand';

/** Whether `fuel undo` took its work out again, here or in another clone. */
export function isUndone({ status, close_reason }: { status: TaskStatus; close_reason: string | null }): boolean {
	return status === 'cancelled' && /^undone (by|on) /.test(close_reason ?? '');
}
