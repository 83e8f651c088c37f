import { isBranchName } from '../plan/branch.ts';
import { openRepository } from '../repository/repository.ts';
import { type SyncResult, syncEpic } from '../ship/sync.ts';
import { previewUndo, type UndoPreview, undoTask } from '../ship/undo.ts';
import { errorCode, usageError } from '../system/errors.ts';
import { gitCause, shortHash } from '../system/git.ts';
import { requireYes } from '../terminal/confirm.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { cleanLine } from '../terminal/text.ts';
import { heading } from '../terminal/work.ts';
import { command, type Invocation } from './cli/command.ts';
import { noSandbox } from './options.ts';
import { running, withRunner } from './run.ts';

const { 'dry-run': _dryRun, branch: _branch, review: _review, ...limits } = running;

export const sync = command({
	name: 'sync',
	summary: "Bring the base into an epic's branch, or tidy up after its merge",
	details:
		"It fetches first, and the result has to pass all the epic's checks. Conflicts become a task, which runs at once.\n" +
		'If the branch is merged, it offers to delete it. Nothing is pushed.',
	args: { epic: { complete: 'epic' } },
	options: {
		rebase: { help: 'Leave no merge commit. The next `fuel pr` replaces the pushed commits' },
		base: { value: 'BRANCH', help: 'Use this base from now on' },
		yes: { short: 'y', help: 'Delete a merged branch without asking' },
		...limits,
	},
	examples: ['fuel sync e-3fa9c1', 'fuel sync e-3fa9c1 --rebase'],
	writes: true,
	async run(invocation) {
		const { args, options, json } = invocation;
		if (options.base !== undefined && !isBranchName(options.base))
			throw usageError(`"${options.base}" is not a valid branch name.`);
		let result: SyncResult | undefined;
		const code = await withRunner(invocation, async (runner) => {
			result = await syncEpic(runner, args.epic, options);
			return { ok: result.outcome !== 'stopped' };
		});
		if (!result) return code;
		if (!json) print(cleanLine(sentenceFor(result)));
		const isDeleted =
			result.outcome === 'merged' && result.commit !== null && (await offerToDelete(invocation, result, options.yes));
		if (json) printJson({ type: 'synced', ...result, deleted: isDeleted });
		return code;
	},
});

export const undo = command({
	name: 'undo',
	summary: 'Take a landed task out again, with a new commit',
	details:
		"It says what depends on the task, and asks. The epic's other checks have to pass without it. No model is called.",
	args: { task: { complete: 'task' } },
	options: { yes: { short: 'y', help: 'Do not ask' }, ...noSandbox },
	examples: ['fuel undo f-81c2d0', 'fuel undo e-3fa9c1/T2 --yes'],
	writes: true,
	async run(invocation) {
		const { args, options, tracker, json } = invocation;
		const preview = tracker.use((db) => previewUndo(db, args.task));
		const { task, dependents, retired } = preview;
		if (!json) note(undoLines(preview));
		await requireYes('Undo it?', { yes: options.yes, json });
		let landed: { branch: string; commit: string } | undefined;
		const code = await withRunner(
			{ ...invocation, options: {} },
			async (runner) => {
				landed = await undoTask(runner, task.id);
				return { ok: true };
			},
			true,
		);
		if (json)
			printJson({ type: 'undone', task_id: task.id, ...landed, retired, dependents: dependents.map(({ id }) => id) });
		else if (landed)
			print(
				`${task.id} is undone by ${shortHash(landed.commit)} on ${cleanLine(landed.branch)}. To run it again, use \`fuel reopen ${task.id}\`.`,
			);
		return code;
	},
});

function sentenceFor({ epic_id, branch, base, outcome, task_id }: SyncResult): string {
	return {
		current: `${branch} is up to date with ${base}.`,
		synced: `${branch} now has ${base}. Push it with \`fuel pr ${epic_id}\`.`,
		merged: `${branch} is merged into ${base}.`,
		stopped: `${branch} is not synced yet, as ${task_id} did not land. See \`fuel show ${task_id}\`.`,
	}[outcome];
}

async function offerToDelete(
	{ project, json }: Invocation,
	{ branch, commit }: SyncResult,
	yes: boolean,
): Promise<boolean> {
	const tell = (text: string): void => note(json ? [] : cleanLine(text));
	try {
		await requireYes(`Delete your local ${cleanLine(branch)}?`, { yes, json });
	} catch (error) {
		if (errorCode(error) !== 'needs_yes' && errorCode(error) !== 'declined') throw error;
		tell('The branch stays. To delete it, run this again with --yes.');
		return false;
	}
	const { git } = await openRepository(project, process.env);
	const isUnmoved = (await git.branch(branch))?.commit === commit;
	const { ok, stderr } = isUnmoved
		? await git.attempt(['branch', '--quiet', '-D', branch])
		: { ok: false, stderr: 'it has moved meanwhile.' };
	tell(ok ? `Deleted ${branch}, which was at ${shortHash(commit ?? '')}.` : `${branch} stays: ${gitCause(stderr)}`);
	return ok;
}

function undoLines({ task, dependents, retired }: UndoPreview): string[] {
	const fates: Record<string, string> = { done: 'has landed, and stays', open: 'will be paused' };
	return [
		`This reverts ${heading(task)} and cancels it.`,
		...(retired.length > 0 ? [`Nothing else covers ${retired.join(', ')}, which will be retired.`] : []),
		dependents.length > 0 ? 'These come after it:' : 'No task comes after it.',
		...dependents.map((other) => `  ${heading(other)} (${fates[other.status] ?? other.status})`),
	];
}
