// One task's run, while this process owns it.
import { join } from 'node:path';
import { withoutGitPlace } from '../system/git.ts';
import { runVariable } from '../project/project.ts';
import { getEpic } from '../tracker/work/epics.ts';
import { addJournalEntry, latestRun, type RunRow, writeProgress } from '../tracker/runs/rows.ts';
import { loopStateOf, type StepRole } from '../tracker/runs/runs.ts';
import { isFinished } from '../tracker/work/statuses.ts';
import { getTask, type Task } from '../tracker/work/tasks.ts';
import type { Tracker } from '../tracker/db/database.ts';
import { Budget } from './steps/budget.ts';
import { type Outputs, readOutput } from './steps/contracts.ts';
import { interrupt, RunEnded } from './ending.ts';
import type { TaskEvent } from './events.ts';
import { type Progress, readProgress } from './progress.ts';
import { taskBranch } from './workspace/repository.ts';
import type { Session } from './session.ts';
import { removeWorkspaces, type Workspace } from './workspace/workspace.ts';

export class Run {
	readonly session: Session;
	readonly tracker: Tracker;
	readonly id: string;
	readonly dir: string;
	readonly branch: string;
	readonly env: NodeJS.ProcessEnv;
	readonly progress: Progress;
	readonly budget: Budget;
	/** `fuel land` finishes a task that stays in review meanwhile. */
	readonly isByHand: boolean;
	target: string;
	/** As it was at the last `requireClaim`. */
	task: Task;
	/** The commit for which the setup commands last ran, unless they failed. */
	setUpFor: string | undefined;
	/** The commit to which this process last moved the task's branch. */
	published = '';
	private opened: Workspace | undefined;

	constructor(session: Session, row: RunRow) {
		this.session = session;
		this.tracker = session.tracker;
		this.id = row.id;
		this.dir = join(this.tracker.project.runsDir, row.id);
		this.branch = taskBranch(row.task_id);
		this.env = { ...withoutGitPlace(process.env), [runVariable]: row.id };
		this.progress = readProgress(row.progress);
		this.budget = new Budget(session.config.budget.task, this.progress.spent);
		this.target = row.target;
		this.task = getTask(this.tracker, row.task_id);
		this.isByHand = this.task.status === 'review';
	}

	get workspace(): Workspace {
		if (!this.opened) throw new Error(`${this.id} has no workspace yet.`);
		return this.opened;
	}

	set workspace(workspace: Workspace) {
		this.opened = workspace;
	}

	async closeWorkspace(): Promise<void> {
		// A spare only saves time, so a worktree that cannot become one is simply removed.
		await this.opened?.retire().catch(() => undefined);
		await removeWorkspaces(this.session.repository, this.dir);
	}

	emit(event: TaskEvent): void {
		this.session.emit({ ...event, task_id: this.task.id, run_id: this.id });
	}

	save(): void {
		this.tracker.change(() => {
			writeProgress(this.tracker, this.id, this.target, this.progress);
			this.session.saveBudget();
		});
	}

	/** Enters what Fuel itself found, for the user and for the next steps. */
	report(summary: string, details: string[] = []): void {
		const entry = { run_id: this.id, iteration: this.progress.iteration, summary, details };
		this.tracker.change(() => {
			addJournalEntry(this.tracker, this.task.id, { ...entry, author: 'fuel' });
			this.save();
		});
		this.emit({ type: 'finding', message: summary });
	}

	latest<Role extends StepRole>(role: Role): Outputs[Role] | undefined {
		return readOutput(role, loopStateOf(this.tracker, this.task.id)?.outputs[role]).output;
	}

	/** Ends the run if Fuel was told to stop, or if the task was changed from another terminal. */
	requireClaim(): void {
		if (this.session.signal.aborted) throw interrupt('Interrupted.');
		if (latestRun(this.tracker, this.task.id)?.id !== this.id)
			throw new RunEnded({ status: 'abandoned', message: 'The task was removed.' });
		this.task = getTask(this.tracker, this.task.id);
		const { id, status, epic_id } = this.task;
		if (isFinished(status))
			throw new RunEnded({ status: 'abandoned', message: `The task was marked ${status} by hand.` });
		if (this.isByHand && status === 'review') return;
		if (epic_id !== null && getEpic(this.tracker, epic_id).paused)
			throw interrupt('Its epic was paused.', `It goes on after \`fuel unpause ${epic_id}\`.`);
		if (status === 'paused') throw interrupt('The task was paused.', `It goes on after \`fuel unpause ${id}\`.`);
		if (status !== 'in_progress') throw interrupt(`The task was set to ${status} by hand.`);
	}
}
