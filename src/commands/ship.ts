import { inRepository } from '../repository/repository.ts';
import { FuelError } from '../system/errors.ts';
import { listSome } from '../system/words.ts';
import { note, printJson } from '../terminal/output.ts';
import { idOf } from '../tracker/changes/by-ids.ts';
import { findWork } from '../tracker/work/ids.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import { command } from './cli/command.ts';
import { findRevisions, patchOf, showDiff } from './diff.ts';
import { open } from './open.ts';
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
			inRepository(invocation.tracker, process.env, async (db, repository) => {
				const { args, options, json } = invocation;
				const id = idOf(findWork(db, args.id));
				const revisions = await findRevisions(db, repository, id);
				const held = listTasks(db, { epicId: id, statuses: ['review'] }).map((task) => task.id);
				const hint =
					held.length > 0 ? `In review, and not part of this: ${listSome(held)}. See \`fuel diff TASK\`.` : undefined;
				if (!revisions)
					throw new FuelError('no_change', `${id} has no commit in this repository.`, {
						hint: hint ?? `See \`fuel show ${id}\`.`,
					});
				const style = options.stat ? ['--stat'] : [];
				if (json) return printJson({ id, patch: await patchOf(repository, revisions, style) });
				const code = await showDiff(repository, revisions, style);
				note(hint ?? []);
				return code;
			}),
	}),

	open,
	fix,
	pr,
	sync,
	undo,
];
