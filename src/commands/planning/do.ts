import { isBranchName } from '../../plan/branch.ts';
import { inRepository, openRepository } from '../../repository/repository.ts';
import type { SmallChange } from '../../session/options.ts';
import { readIssue } from '../../ship/issue.ts';
import { usageError } from '../../system/errors.ts';
import { printJson } from '../../terminal/output.ts';
import { command, type Invocation } from '../cli/command.ts';
import { findRevisions, patchOf, showDiff } from '../diff.ts';
import { issue as issueOption, model } from '../options.ts';
import { running, withRunner } from '../run.ts';
import { requireConsent } from '../setup/consent.ts';
import { ConversationCommand } from './conversation.ts';

const { 'dry-run': _dryRun, ...limits } = running;

export const group = 'Plan';

export const commands = [
	command({
		name: 'do',
		summary: 'Make a small change: a short plan, one yes, the run and its diff',
		details:
			'It becomes an ordinary epic, so `fuel fix` and `fuel pr` work on it. If it needs a decision or a yes and nobody can be asked, Fuel leaves a draft and exits with 1.',
		args: { text: { optional: true, multiple: true } },
		options: {
			yes: { short: 'y', help: 'Run the plan without asking' },
			verify: { value: 'COMMAND', multiple: true, help: 'A check that fails now and must pass; no planner is needed' },
			issue: issueOption,
			model,
			...limits,
		},
		examples: [
			'fuel do "Show the due date in the task list"',
			'fuel do "Fix the rounding" --verify "npm test -- price" --yes',
			'fuel do --issue 42 --branch fix/rounding',
		],
		writes: true,
		async run(invocation) {
			const { args, options, tracker, project, cwd, json } = invocation;
			const text = args.text.join(' ').trim() || undefined;
			const { branch, yes: isApproved } = options;
			const verify = options.verify?.map((given) => given.trim()) ?? [];
			if (text === undefined && options.issue === undefined)
				throw usageError('Say what to do, or give --issue.', 'See `fuel do --help`.');
			if (verify.includes('')) throw usageError('--verify needs a command.');
			if (branch !== undefined && !isBranchName(branch))
				throw usageError(`"${branch}" is not a valid branch name.`, 'Choose one such as feat/rate-limit.');
			// What would stop the run should stop the command before the planner is paid.
			await openRepository(project, process.env);
			await requireConsent(project, { json });
			const issue = options.issue === undefined ? undefined : await readIssue(project, options.issue, process.env);
			const smallChange: SmallChange = { text, issue, verify, branch, isApproved };
			const conversation = new ConversationCommand({
				tracker,
				cwd,
				json,
				smallChange,
				issue: issue?.url,
				model: options.model,
				mode: 'pre-planned',
				startsLazily: verify.length > 0,
			});
			const planned = await conversation.hold();
			const { status } = conversation.session.state();
			const epic = status.type === 'end' && status.reason === 'released' ? status.epic_id : null;
			if (epic === null) return planned;
			const code = await withRunner(invocation, (runner) => runner.runEpic(epic));
			if (code <= 1) await showResult(invocation, epic);
			return code;
		},
	}),
];

async function showResult({ tracker, json }: Invocation, epicId: string): Promise<void> {
	const held = tracker.tasks({ epic: epicId, statuses: ['review'] }).map(({ id }) => id);
	await inRepository(tracker, process.env, async (db, repository) => {
		for (const id of [epicId, ...held]) {
			const revisions = await findRevisions(db, repository, id);
			if (revisions && json) printJson({ type: 'diff', id, patch: await patchOf(repository, revisions) });
			else if (revisions) await showDiff(repository, revisions);
		}
	});
}
