import * as z from 'zod';

export const landingSettings = {
	branch: z
		.string()
		.trim()
		.refine(
			(pattern) => /\{(slug|id)\}/.test(pattern) && /^[^\s{}]*$/.test(pattern.replace(/\{(slug|id)\}/g, '')),
			'expected a branch name with {slug} or {id} in it, such as "feat/{slug}"',
		)
		.optional()
		.describe("Gives each epic a branch of its own, such as feat/{slug}. A plan's Branch line comes first."),
	commit: z
		.strictObject({
			id: z.boolean().default(true).describe("Whether the subject ends in the task's id."),
			trailers: z.boolean().default(true).describe('Whether the message ends in Fuel-Task and its kin.'),
		})
		.prefault({})
		.describe('The message of each commit that lands.'),
};
