import { usageError } from '../../system/errors.ts';
import { askAtOnce, canChat, withdrawQuestion } from '../../terminal/chat/opening.ts';
import { command } from '../cli/command.ts';
import { issue, message, model, noSandbox, web } from '../options.ts';

export const group = 'Plan';

export const commands = [
	command({
		name: 'plan',
		summary: 'Talk a change through with Claude, or resume a draft or an epic',
		details:
			'Claude can read the repository, but cannot change or run anything. The plan becomes an epic when you approve it.',
		args: { plan: { optional: true, complete: 'plan' } },
		options: {
			message,
			from: { value: 'FILE', complete: 'file', help: 'Start from a document' },
			issue,
			selfguided: { help: 'One task that meets one criterion at a time' },
			preplanned: { help: "Run the plan's tasks in dependency order" },
			model,
			web,
			...noSandbox,
		},
		examples: [
			'fuel plan',
			'fuel plan -m "Rate limit the API"',
			'fuel plan e-3fa9c1',
			'fuel plan --from docs/proposal.md',
		],
		writes: true,
		async run(invocation) {
			const { args, options, json } = invocation;
			if (options.selfguided && options.preplanned) throw usageError('Choose one of --selfguided and --preplanned.');
			if (options.message?.trim() === '') throw usageError('--message needs some text.');
			if (options.from !== undefined && options.issue !== undefined)
				throw usageError('Choose one of --from and --issue.');
			const asksAtOnce =
				canChat(json) &&
				[args.plan, options.message, options.from, options.issue].every((given) => given === undefined);
			if (asksAtOnce) askAtOnce();
			try {
				return await (await import('./open.ts')).openPlanning(invocation);
			} catch (error) {
				if (asksAtOnce) withdrawQuestion();
				throw error;
			}
		},
	}),
];
