// Who answers a step. A model is asked only where there is something to judge.
import type { Config } from '../../project/config/schema.ts';
import type { StepRole } from '../../tracker/runs/runs.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import type { Progress } from './progress.ts';

export interface Situation {
	routing: Partial<Pick<Config['routing'], StepRole>>;
	task: Pick<Task, 'files' | 'verify'>;
	progress: Pick<Progress, 'needsPlanner' | 'checked' | 'failedBefore'>;
	/** For the check step. A counterexample does not count, as only a model can withdraw it. */
	hasFailedCommand?: boolean;
	/** For the act step. */
	verdict?: 'PASS' | 'FAIL' | 'PARTIAL';
}

export function needsModel(role: StepRole, situation: Situation): boolean {
	const { routing, task, progress, hasFailedCommand = false, verdict } = situation;
	if (role === 'do' || routing[role] !== undefined) return true;
	if (role === 'plan') return task.files.length === 0 || task.verify.length === 0 || progress.needsPlanner;
	if (role === 'check') return !hasFailedCommand;
	if (verdict !== 'FAIL') return verdict !== 'PASS';
	return progress.checked?.failed.some((failure) => progress.failedBefore.includes(failure)) ?? false;
}
