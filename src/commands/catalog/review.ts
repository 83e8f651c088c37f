import { type CommandModule, type CommandSpec, command } from '../support/spec.ts';
import { model } from './planning.ts';

export const planReview = command({
	name: 'plan review',
	group: 'Plan',
	summary: 'Read, comment on and approve a plan in your browser',
	details: 'The page is served on this machine only, until the command ends. Claude starts when you send comments.',
	args: { plan: { optional: true, complete: 'plan' } },
	options: {
		port: { value: 'N', range: { min: 1, max: 65_535 }, help: 'The port to listen on (default: any free one)' },
		'no-open': { help: 'Only print the address' },
		model,
	},
	examples: ['fuel plan review', 'fuel plan review e-3fa9c1', 'fuel plan review 2 --port 4777 --no-open'],
	writes: true,
	load: (): Promise<CommandModule> => import('../plan-review.ts'),
});

export const reviewCommands: CommandSpec[] = [planReview];
