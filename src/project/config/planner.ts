import * as z from 'zod';

export const defaultModel = 'claude-opus-4-5-20251101';

export const plannerSettings = {
	planner: z
		.strictObject({
			model: z
				.string()
				.min(1)
				.optional()
				.describe(
					'The model of `fuel plan`: a full id, or an alias such as opus. Without it, Opus 4.5 while that is offered, and then the newest Opus.',
				),
			silence_seconds: z
				.number()
				.positive()
				.max(86_400)
				.default(300)
				.describe('How long Claude Code may stay silent in a reply before Fuel gives up on it.'),
		})
		.prefault({})
		.describe('The planning conversation.'),
};
