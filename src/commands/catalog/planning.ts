import { type CommandModule, type CommandSpec, command } from '../support/spec.ts';

export const model = {
	value: 'MODEL',
	help: 'A full model id, or an alias such as opus (default: planner.model, else Opus 4.5)',
} as const;
const message = { short: 'm', value: 'TEXT', help: 'The first message' } as const;

export const plan = command({
	name: 'plan',
	group: 'Plan',
	summary: 'Talk a change through with Claude, or resume a draft or a paused epic',
	details: 'Claude can read the repository, and can change and run nothing. Only your yes turns the plan into an epic.',
	args: { plan: { optional: true, complete: 'plan' } },
	options: {
		message,
		from: { value: 'FILE', complete: 'file', help: 'Start from a document' },
		selfguided: { help: 'One task that meets one criterion at a time' },
		preplanned: { help: "Run the plan's tasks in dependency order" },
		model,
	},
	examples: [
		'fuel plan',
		'fuel plan -m "Rate limit the API"',
		'fuel plan e-3fa9c1',
		'fuel plan --from docs/proposal.md',
	],
	writes: true,
	load: (): Promise<CommandModule> => import('../plan.ts'),
});

export const planDiscuss = command({
	name: 'plan discuss',
	group: 'Plan',
	summary: 'Discuss a plan with Claude, which can propose operations on it',
	args: { plan: { complete: 'plan' } },
	options: { message, model },
	examples: ['fuel plan discuss 2', 'fuel plan discuss search -m "What is missing?"'],
	writes: true,
	load: (): Promise<CommandModule> => import('../plan-discuss.ts'),
});

export const planCritique = command({
	name: 'plan critique',
	group: 'Plan',
	summary: 'Get a second opinion on a plan from a fresh Claude',
	details: 'In a terminal you then pick the findings that go to the planner. In a pipe they are only printed.',
	args: { plan: { optional: true, complete: 'plan' } },
	options: { model },
	examples: ['fuel plan critique', 'fuel plan critique e-3fa9c1 --json'],
	writes: false,
	load: (): Promise<CommandModule> => import('../plan-critique.ts'),
});

export const planningCommands: CommandSpec[] = [plan, planDiscuss, planCritique];
