import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { findProject, type Project, refuseInsideRun } from '../project/project.ts';
import { pendingJournals } from '../system/journal.ts';
import type { Database } from './db/database.ts';
import { openDatabase } from './db/open.ts';
import { addTask, requireTitle, type TaskRequest } from './changes/add.ts';
import type { Result } from './changes/by-ids.ts';
import { costOfEpic, type EpicCost } from './runs/costs.ts';
import { allCriteriaOf, type Criterion, type Epic, listEpics } from './work/epics.ts';
import { findEpic, findTask, readFilter, type TaskQuery } from './work/ids.ts';
import { pauseWork, unpauseWork } from './changes/pause.ts';
import { listTasks, readyTasks, type Task, type TaskQuestion } from './work/tasks.ts';

export type { Criterion, Epic, Result, Task, TaskQuery, TaskQuestion, TaskRequest };

export interface TrackerOptions {
	/** Any folder of the project. */
	cwd: string;
	/** Says whether the caller is inside a run, where every change is refused. */
	env: NodeJS.ProcessEnv;
}

export interface EpicDetails extends Epic, EpicCost {
	criteria: Criterion[];
	tasks: Task[];
}

/**
 * A project's epics and tasks. An id is any unique start of one, or a key such as `e-3fa9c1/T2`.
 * Each call opens the database and closes it, so a tracker sees one that appears later and needs no closing itself.
 */
export class Tracker {
	/** @internal */
	readonly project: Project;
	/** @internal */
	protected readonly cwd: string;
	private readonly env: NodeJS.ProcessEnv;

	constructor({ cwd, env }: TrackerOptions) {
		this.cwd = resolve(cwd);
		this.env = env;
		this.project = findProject(this.cwd);
		// Every transaction begins by settling what a killed command left half written.
		if (pendingJournals(this.project.journalDir).length > 0 && existsSync(this.project.databaseFile))
			this.use((db) => db.change(() => undefined));
	}

	/** Oldest first. */
	epics(): Epic[] {
		return this.use(listEpics);
	}

	epic(id: string): EpicDetails {
		return this.use((db) => {
			const epic = findEpic(db, id);
			const tasks = listTasks(db, { epicId: epic.id });
			return { ...epic, ...costOfEpic(db, epic.id), criteria: allCriteriaOf(db, epic.id), tasks };
		});
	}

	/** Oldest first, the finished ones too. */
	tasks(query: TaskQuery = {}): Task[] {
		return this.use((db) => listTasks(db, readFilter(db, query)));
	}

	/** The tasks that can start now, most urgent first. */
	ready(query: TaskQuery = {}): Task[] {
		return this.use((db) => readyTasks(db, readFilter(db, query)));
	}

	task(id: string): Task {
		return this.use((db) => findTask(db, id));
	}

	add(request: TaskRequest): Task {
		requireTitle(request.title);
		// An id cannot be found in a database that is yet to be made.
		const create = request.epic === undefined && !request.blockedBy?.length;
		return this.change('add', (db) => addTask(db, request), create);
	}

	/** Holds tasks or epics. */
	pause(ids: readonly string[]): Result[] {
		return this.change('pause', (db) => pauseWork(db, ids));
	}

	unpause(ids: readonly string[]): Result[] {
		return this.change('unpause', (db) => unpauseWork(db, ids));
	}

	/**
	 * The caller closes it. Without `create`, a project that has no database gives an empty one in memory.
	 * That suits a change to existing work too, as no id is found there.
	 * @internal
	 */
	open({ create = false } = {}): Database {
		return openDatabase(this.project, this.env, create);
	}

	/** @internal */
	use<T>(work: (db: Database) => T, options?: { create: boolean }): T {
		const db = this.open(options);
		try {
			return work(db);
		} finally {
			db.close();
		}
	}

	/** @internal */
	protected change<T>(command: string, work: (db: Database) => T, create = false): T {
		refuseInsideRun(command, this.env, this.cwd);
		return this.use(work, { create });
	}
}
