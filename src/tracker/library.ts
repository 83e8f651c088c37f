// The library's Tracker. What needs the plan parser is added here, so that quick commands load none of it.
import { applyAcceptance, requireAcceptable } from './accept/apply.ts';
import { previewAcceptance } from './accept/preview.ts';
import { findKnownPlan } from './plans/files.ts';
import { type Board, readBoard } from './views/board.ts';
import type { Epic } from './work/epics.ts';
import type { Task } from './work/tasks.ts';
import { type TaskEdit, updateTask } from './changes/update.ts';
import { Tracker as WorkTracker } from './tracker.ts';

/** A project's epics and tasks, and the plans that they come from. */
export class Tracker extends WorkTracker {
	/** What `fuel board --json` prints. */
	state(): Board {
		return this.use(readBoard);
	}

	update(id: string, edit: TaskEdit): Task {
		return this.change('update', (db) => updateTask(db, id, edit));
	}

	/** Loads a plan as tasks. It is named as for `fuel accept-plan`: by its file, title or epic. */
	accept(plan: string, { paused = false } = {}): Epic {
		const file = this.use((db) => findKnownPlan(db, plan, this.cwd));
		const preview = this.use((db) => previewAcceptance(db, file, { landing: { pattern: undefined } }));
		requireAcceptable(preview);
		return this.change('accept-plan', (db) => applyAcceptance(db, preview, { paused }), true);
	}
}
