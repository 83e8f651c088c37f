import { type CommandModule, type CommandSpec, command } from '../support/spec.ts';

export const draftPlan = command({
	name: 'draft-plan',
	group: 'Plan',
	summary: 'Write a draft plan from a template, to fill in yourself',
	details: 'The template is .fuel/plan-template.md if the project has one. No file is ever overwritten.',
	args: { title: { optional: true, multiple: true } },
	examples: ['fuel draft-plan "Rate limit the API"', '$EDITOR "$(fuel draft-plan)"'],
	writes: true,
	load: (): Promise<CommandModule> => import('../draft-plan.ts'),
});

export const acceptPlan = command({
	name: 'accept-plan',
	group: 'Plan',
	summary: 'Load a draft or a changed plan as tasks',
	details:
		'PLAN is a file, a title, an epic id or a number of `fuel plan list`; without it, the only draft or\n' +
		'changed plan is taken. A file from elsewhere is copied in. A paused epic stays paused.',
	args: { plan: { optional: true, complete: 'plan' } },
	options: {
		paused: { help: 'Hold the epic until `fuel unpause`' },
		'dry-run': { help: 'Only show the change' },
		all: { help: 'Restore every epic whose plan file is here but that this database lacks' },
	},
	examples: ['fuel accept-plan', 'fuel accept-plan notes/plan.md --dry-run', 'fuel accept-plan --all --paused'],
	writes: true,
	load: (): Promise<CommandModule> => import('../accept-plan.ts'),
});

export const draftCommands: CommandSpec[] = [draftPlan, acceptPlan];
