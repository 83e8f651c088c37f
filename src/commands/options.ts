// Options that several groups take.
export const priority = { value: '0-4', range: { min: 0, max: 4 } } as const;
export const epic = { short: 'e', value: 'EPIC', complete: 'epic' } as const;
export const labels = { value: 'A,B', multiple: true } as const;
export const model = {
	value: 'MODEL',
	help: 'A full model id, or an alias such as opus (default: planner.model, else Opus 4.5)',
} as const;
export const web = { help: 'Let Claude search and read the web without asking' } as const;
export const issue = { value: 'NUMBER|URL', help: 'Start from a GitHub issue, which the pull request closes' } as const;
export const message = { short: 'm', value: 'TEXT', help: 'The first message' } as const;
/** For every command that runs a task's commands. cli.ts applies it. */
export const noSandbox = { 'no-sandbox': { help: 'Run commands with all your rights, outside the sandbox' } } as const;

export const aboutPlan = 'PLAN is a title, a number from `fuel plan list`, an epic id or a file.';

/** The values of an option that may be repeated, or joined by commas. */
export function splitList(values: readonly string[] | undefined): string[] | undefined {
	return values
		?.flatMap((value) => value.split(','))
		.map((value) => value.trim())
		.filter(Boolean);
}
