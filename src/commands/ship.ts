import { type Revisions, revisionsOfEpic, revisionsOfTask, showArguments } from '../repository/epic-diff.ts';
import { openRepository, type Repository } from '../repository/repository.ts';
import { FuelError } from '../system/errors.ts';
import { gitProgram, withoutGitPlace } from '../system/git.ts';
import { runInTerminal } from '../system/processes.ts';
import { listSome } from '../system/words.ts';
import { note, printJson } from '../terminal/output.ts';
import { idOf } from '../tracker/changes/by-ids.ts';
import type { Database } from '../tracker/db/database.ts';
import { findWork } from '../tracker/work/ids.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import { command, type Invocation } from './cli/command.ts';
import { fix } from './pull-requests/fix.ts';
import { pr } from './pull-requests/pr.ts';
import { sync, undo } from './upkeep.ts';

export const group = 'Read it, fix it, ship it';

export const commands = [
	command({
		name: 'diff',
		summary: 'Show the code that an epic or a task changed, through your git and pager',
		details: 'A task that waits in review, or that stopped, shows the work on its branch.',
		args: { id: { complete: 'work' } },
		options: { stat: { help: 'Only the files and their counts' } },
		examples: ['fuel diff e-3fa9c1', 'fuel diff f-81c2d0 --stat'],
		writes: false,
		run: (invocation) =>
			inRepository(invocation, async (db, repository) => {
				const { args, options, json } = invocation;
				const work = findWork(db, args.id);
				const id = idOf(work);
				const { git } = repository;
				const revisions = await (work.kind === 'epic'
					? revisionsOfEpic(db, git, id)
					: revisionsOfTask(db, git, work.task));
				const held = listTasks(db, { epicId: id, statuses: ['review'] }).map((task) => task.id);
				const hint =
					held.length > 0 ? `In review, and not part of this: ${listSome(held)}. See \`fuel diff TASK\`.` : undefined;
				if (!revisions)
					throw new FuelError('no_change', `${id} has no commit in this repository.`, {
						hint: hint ?? `See \`fuel show ${id}\`.`,
					});
				const style = options.stat ? ['--stat'] : [];
				if (json) return printJson({ id, patch: await patchOf(repository, revisions, style) });
				const place = { cwd: git.cwd, env: withoutGitPlace(process.env) };
				const { exitCode } = await runInTerminal(
					gitProgram(process.env),
					showArguments(repository, revisions, style),
					place,
				);
				note(hint ?? []);
				// A signal ends git when its pager is closed early.
				return exitCode ? 1 : 0;
			}),
	}),

	fix,
	pr,
	sync,
	undo,
];

async function inRepository<T>(
	{ tracker, project }: Invocation,
	work: (db: Database, repository: Repository) => Promise<T>,
): Promise<T> {
	const repository = await openRepository(project, process.env);
	const db = tracker.open();
	return work(db, repository).finally(() => db.close());
}

async function patchOf(repository: Repository, revisions: Revisions, style: string[]): Promise<string> {
	const patch = await repository.git.run(
		showArguments(repository, revisions, [...style, '--no-color', '--no-ext-diff']),
	);
	return patch && `${patch}\n`;
}
