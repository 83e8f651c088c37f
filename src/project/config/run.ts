import { isAbsolute } from 'node:path';
import * as z from 'zod';

const oneWeek = 7 * 24 * 60;

// YAML reads the commands `true` and `false` as booleans.
const command = z.union([z.string().trim().min(1), z.boolean()], {
	error: 'expected a command line, in quotes if it holds ": "',
});
const commands = z
	.union([z.array(command), command], { error: 'expected a list of command lines, in quotes if they hold ": "' })
	.default([])
	.transform((value) => [value].flat().map(String));

const linkPath = z
	.string()
	.trim()
	.refine((path) => {
		const parts = path.split('/').filter((part) => part !== '' && part !== '.');
		return !isAbsolute(path) && parts.length > 0 && !parts.some((part) => ['..', '.git', '.fuel'].includes(part));
	}, 'expected a path inside the project, such as .env, and none in .git or .fuel');

export type Limits = { iterations: number; minutes: number; usd: number };

function limits(scope: string, defaults: Limits): z.ZodPrefault<z.ZodType<Limits, Partial<Limits>>> {
	return z
		.strictObject({
			iterations: z.int().positive().default(defaults.iterations).describe(`Iterations of the loop ${scope}.`),
			minutes: z
				.number()
				.positive()
				.max(oneWeek)
				.default(defaults.minutes)
				.describe(`Minutes of agents and checks ${scope}. Waiting does not count.`),
			usd: z.number().positive().default(defaults.usd).describe(`US dollars ${scope}, as the agents report them.`),
		})
		.prefault({});
}

export const runSettings = {
	verify: commands.describe('Commands that must pass before any task lands, such as npm test.'),
	proof: z
		.enum(['enforce', 'report'])
		.default('enforce')
		.describe('With report, work that its checks do not prove lands all the same, as unverified.'),
	mutants: z
		.strictObject({
			runs: z.int().nonnegative().default(8).describe('The most mutants to try. With 0, no function is proven.'),
			minutes: z.number().positive().max(oneWeek).default(3).describe('The most minutes to spend on them.'),
		})
		.prefault({})
		.describe("The budget for breaking a task's changed code on purpose, to see whether its checks notice."),
	verify_timeout_seconds: z
		.number()
		.positive()
		.max(oneWeek * 60)
		.default(600)
		.describe('The time limit of each check, each setup command and the commit hooks.'),
	notify: command
		.transform(String)
		.optional()
		.describe('A command that gets the event as JSON on stdin when a question waits or the work ends.'),
	workspace: z
		.strictObject({
			setup: commands.describe(
				'Commands that prepare a workspace, such as npm run build. An install, such as npm ci, replaces the copy of your dependencies.',
			),
			link: z
				.array(linkPath)
				.default([])
				.describe(
					'Untracked files of your checkout that each workspace gets a copy of, such as .env, and folders that it may read.',
				),
		})
		.prefault({})
		.describe('The checkout in which a task runs.'),
	budget: z
		.strictObject({
			task: limits('for one task', { iterations: 3, minutes: 60, usd: 10 }).describe(
				'The budget of one task, or of one criterion of a self-guided epic.',
			),
			consume: limits('for one command', { iterations: 100, minutes: 480, usd: 100 }).describe(
				'The budget of one `fuel consume` or `fuel go`, over all its tasks.',
			),
		})
		.prefault({})
		.describe('When a run stops.'),
};
