// The code that an epic or a task changed, for `fuel diff` and the end of `fuel do`.
import { type Revisions, revisionsOfEpic, revisionsOfTask, showArguments } from '../repository/epic-diff.ts';
import type { Repository } from '../repository/repository.ts';
import { gitProgram, withoutGitPlace } from '../system/git.ts';
import { runInTerminal } from '../system/processes.ts';
import type { Database } from '../tracker/db/database.ts';
import { findWork } from '../tracker/work/ids.ts';

export function findRevisions(db: Database, { git }: Repository, id: string): Promise<Revisions | undefined> {
	const work = findWork(db, id);
	return work.kind === 'epic' ? revisionsOfEpic(db, git, work.epic.id) : revisionsOfTask(db, git, work.task);
}

/** Through the user's git and pager. Gives the exit code. */
export async function showDiff(repository: Repository, revisions: Revisions, style: string[] = []): Promise<number> {
	const place = { cwd: repository.git.cwd, env: withoutGitPlace(process.env) };
	const { exitCode } = await runInTerminal(gitProgram(process.env), showArguments(repository, revisions, style), place);
	// A signal ends git when its pager is closed early.
	return exitCode ? 1 : 0;
}

export async function patchOf(repository: Repository, revisions: Revisions, style: string[] = []): Promise<string> {
	const patch = await repository.git.run(
		showArguments(repository, revisions, [...style, '--no-color', '--no-ext-diff']),
	);
	return patch && `${patch}\n`;
}
