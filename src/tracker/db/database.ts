import { statSync } from 'node:fs';
import type { Database as Connection, Statement } from 'better-sqlite3';
import { type StagedFiles, transact } from '../../system/journal.ts';
import type { Project } from '../../project/project.ts';

/** An open database, and the project whose plan files it changes. */
export class Database {
	private readonly sqlite: Connection;
	readonly project: Project;
	readonly env: NodeJS.ProcessEnv;
	private readonly statements = new Map<string, Statement<unknown[]>>();
	private readonly file: number | undefined;
	private staged: StagedFiles | undefined;

	/** @internal The published declarations must not need the types of better-sqlite3. */
	constructor(sqlite: Connection, project: Project, env: NodeJS.ProcessEnv) {
		this.sqlite = sqlite;
		this.project = project;
		this.env = env;
		this.file = sqlite.memory ? undefined : statSync(project.databaseFile).ino;
	}

	/** SQLite goes on with a file that `git clean -x` has deleted, which no other command then sees. */
	get isDeleted(): boolean {
		return this.file !== undefined && statSync(this.project.databaseFile, { throwIfNoEntry: false })?.ino !== this.file;
	}

	all<Row>(sql: string, ...values: unknown[]): Row[] {
		return this.prepare(sql)
			.pluck(false)
			.all(...values) as Row[];
	}

	get<Row>(sql: string, ...values: unknown[]): Row | undefined {
		return this.prepare(sql)
			.pluck(false)
			.get(...values) as Row | undefined;
	}

	/** The first column of every row. */
	column<Value>(sql: string, ...values: unknown[]): Value[] {
		return this.prepare(sql)
			.pluck()
			.all(...values) as Value[];
	}

	/** Gives the number of rows changed. */
	run(sql: string, ...values: unknown[]): number {
		return this.prepare(sql).run(...values).changes;
	}

	/** Everything in `work`, rows and staged files, happens whole or not at all. A nested call joins the outer one. */
	change<T>(work: (files: StagedFiles) => T): T {
		if (this.staged) return work(this.staged);
		try {
			return transact(this.sqlite, this.project.journalDir, (files) => {
				this.staged = files;
				return work(files);
			});
		} finally {
			this.staged = undefined;
		}
	}

	/** Several reads that see one moment. */
	snapshot<T>(read: () => T): T {
		return this.sqlite.inTransaction ? read() : this.sqlite.transaction(read)();
	}

	close(): void {
		this.sqlite.close();
	}

	private prepare(sql: string): Statement<unknown[]> {
		const statement = this.statements.get(sql) ?? this.sqlite.prepare<unknown[]>(sql);
		this.statements.set(sql, statement);
		return statement;
	}
}
