import { type Change, changeOfEpic, changeOfTask, showArguments } from '../repository/epic-diff.ts';
import { editsPlanApart, keepPlanCopy, tendPlan } from '../repository/plan-file.ts';
import { type Proposal, propose, publish, readReview, requireRemote, reviewTask } from '../ship/pull-request.ts';
import { openRepository, type Repository } from '../repository/repository.ts';
import { FuelError, usageError } from '../system/errors.ts';
import { gitProgram, withoutGitPlace } from '../system/git.ts';
import { runInTerminal } from '../system/processes.ts';
import { count, listSome } from '../system/words.ts';
import { requireYes } from '../terminal/confirm.ts';
import { proposalLines, pushLines } from '../terminal/epic.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { yellow } from '../terminal/style.ts';
import { cleanLine, reveal } from '../terminal/text.ts';
import { heading } from '../terminal/work.ts';
import type { Database } from '../tracker/db/database.ts';
import { addFix } from '../tracker/plans/fix.ts';
import { idOf } from '../tracker/changes/by-ids.ts';
import { findEpic, findWork } from '../tracker/work/ids.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import { command, type Invocation } from './cli/command.ts';
import { running, withRunner } from './run.ts';
import { requireTrust } from './setup/trust.ts';

const { 'dry-run': _dryRun, branch: _branch, ...limits } = running;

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
				const change = await (work.kind === 'epic' ? changeOfEpic(db, git, id) : changeOfTask(db, git, work.task));
				const held = listTasks(db, { epicId: id, statuses: ['review'] }).map((task) => task.id);
				const hint =
					held.length > 0 ? `In review, and not part of this: ${listSome(held)}. See \`fuel diff TASK\`.` : undefined;
				if (!change)
					throw new FuelError('no_change', `${id} has no commit in this repository.`, {
						hint: hint ?? `See \`fuel show ${id}\`.`,
					});
				const style = options.stat ? ['--stat'] : [];
				if (json) return printJson({ id, patch: await patchOf(repository, change, style) });
				const place = { cwd: git.cwd, env: withoutGitPlace(process.env) };
				const { exitCode } = await runInTerminal(
					gitProgram(process.env),
					showArguments(repository, change, style),
					place,
				);
				note(hint ?? []);
				// A signal ends git when its pager is closed early.
				return exitCode ? 1 : 0;
			}),
	}),

	command({
		name: 'fix',
		summary: 'Add one task to an epic and its plan, and run it',
		details: "There is no conversation: the command is your approval. The task is held to the epic's checks.",
		args: { epic: { complete: 'epic' }, text: { optional: true, multiple: true } },
		options: {
			'from-pr': { help: 'Take the open review comments of its pull request, after showing them' },
			yes: { short: 'y', help: 'Take those comments without asking' },
			...limits,
		},
		examples: ['fuel fix e-3fa9c1 "Round Retry-After up"', 'fuel fix e-3fa9c1 --from-pr'],
		writes: true,
		async run(invocation) {
			const { args, options, project, json } = invocation;
			if (options['from-pr'] === args.text.length > 0)
				throw usageError('Say what to fix, or give --from-pr.', 'See `fuel fix --help`.');
			// A faulty or untrusted configuration should stop the command before a task is added.
			await requireTrust(project, { json });
			const task = await inRepository(invocation, async (db, repository) => {
				const epic = findEpic(db, args.epic);
				if (epic.paused)
					throw new FuelError('not_ready', `${epic.id} is paused.`, {
						hint: `Release it with \`fuel unpause ${epic.id}\`.`,
					});
				let text = args.text.join(' ');
				if (options['from-pr']) {
					const { number, threads } = await readReview(db, repository, epic, process.env);
					if (threads.length === 0) return note(json ? [] : `Pull request ${number} has no open review comment.`);
					text = reviewTask(number, threads);
					note([reveal(text), '']);
					const question = `An agent with your rights will act on ${count(threads.length, 'thread')}. Go on?`;
					await requireYes(question, { yes: options.yes, json });
				}
				const warning = await tendPlan(db, repository, epic.id);
				if (warning) note(cleanLine(warning));
				const editsFile = (await editsPlanApart(db, repository, epic.id, epic.branch ?? undefined)) ?? true;
				const added = addFix(db, epic, { text, editsFile });
				const where = editsFile
					? ''
					: ` Your committed plan is left as it is: ${cleanLine(epic.branch ?? '')} gets the task.`;
				note(json ? [] : `Added ${heading(added)} to ${epic.id}.${where}`);
				return added;
			});
			return task ? withRunner(invocation, (runner) => runner.go(task.id)) : 0;
		},
	}),

	command({
		name: 'pr',
		summary: "Push an epic's branch, and open or update its pull request",
		details:
			'The text comes from the plan and the proofs, with no model, and is shown before anything is pushed.\n' +
			'It uses your `gh`. It refuses the default branch and never forces.',
		args: { epic: { complete: 'epic' } },
		options: {
			base: { value: 'BRANCH', help: "The branch to merge into (default: the one that the epic's was made from)" },
			yes: { short: 'y', help: 'Do not ask' },
			'dry-run': { help: 'Only print the title and the description' },
		},
		examples: ['fuel pr e-3fa9c1', 'fuel pr e-3fa9c1 --dry-run'],
		writes: true,
		run: (invocation) =>
			inRepository(invocation, async (db, repository) => {
				const { args, options, json } = invocation;
				const epic = findEpic(db, args.epic);
				const proposal = await propose(db, repository, epic, options.base);
				const facts = { epic_id: epic.id, ...proposal, remote: proposal.remote?.name ?? null };
				if (!json) showProposal(proposal, epic.tasks_total - epic.tasks_done);
				if (options['dry-run'])
					return json ? printJson({ ...facts, pushed: false, url: null, created: false }) : undefined;
				const [remote, branch] = [requireRemote(proposal).name, proposal.branch].map(cleanLine);
				const unshared = await keepPlanCopy(db, repository, epic.id);
				if (unshared) note(cleanLine(unshared));
				await requireYes(`Push ${branch} to ${remote}, for a pull request?`, { yes: options.yes, json });
				const { url, created } = await publish(repository.git, proposal, process.env);
				if (json) printJson({ ...facts, pushed: true, url, created });
				else if (url) print(`${created ? 'Opened' : 'Updated'} ${cleanLine(url)}`);
				else
					note([
						`Pushed ${branch} to ${remote}.`,
						'Open its pull request with the text above, or install `gh` and run this again.',
					]);
			}),
	}),
];

async function inRepository<T>(
	{ tracker, project }: Invocation,
	work: (db: Database, repository: Repository) => Promise<T>,
): Promise<T> {
	const repository = await openRepository(project, process.env);
	const db = tracker.open();
	return work(db, repository).finally(() => db.close());
}

async function patchOf(repository: Repository, change: Change, style: string[]): Promise<string> {
	const patch = await repository.git.run(showArguments(repository, change, [...style, '--no-color', '--no-ext-diff']));
	return patch && `${patch}\n`;
}

function showProposal(proposal: Proposal, tasksLeft: number): void {
	print(proposalLines(proposal));
	note([...pushLines(proposal), ...(tasksLeft > 0 ? [yellow(`The epic has ${count(tasksLeft, 'task')} left.`)] : [])]);
}
