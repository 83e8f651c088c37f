import { type CommandModule, type CommandSpec, command } from '../support/spec.ts';

const planDetails = 'PLAN is a title, a number from `fuel plan list`, an epic id or a file.';
const opsArgs = { file: { complete: 'file' } } as const;
const opsDetails = 'FILE holds one JSON object in the format of `fuel plan ops schema`. With -, it is read from stdin.';

export const planList = command({
	name: 'plan list',
	group: 'Plan',
	summary: 'List the plans, oldest first',
	writes: false,
	load: (): Promise<CommandModule> => import('../plan-list.ts'),
});

export const planShow = command({
	name: 'plan show',
	group: 'Plan',
	summary: 'Show a plan with its items numbered, and its waves',
	details: planDetails,
	args: { plan: { complete: 'plan' } },
	examples: ['fuel plan show 1', 'fuel plan show "rate limit the api"'],
	writes: false,
	load: (): Promise<CommandModule> => import('../plan-show.ts'),
});

export const planCheck = command({
	name: 'plan check',
	group: 'Plan',
	summary: 'Check a plan, or every plan, for errors and weak spots',
	details: `${planDetails} Exits with 1 if there is an error.`,
	args: { plan: { optional: true, complete: 'plan' } },
	options: { strict: { help: 'Exit with 1 on warnings too' } },
	examples: ['fuel plan check', 'fuel plan check docs/search.md --strict'],
	writes: false,
	load: (): Promise<CommandModule> => import('../plan-check.ts'),
});

export const planDiff = command({
	name: 'plan diff',
	group: 'Change plans',
	summary: 'Show how a plan differs from what was accepted',
	details: `${planDetails} Without one, it shows every draft and every changed plan.`,
	args: { plan: { optional: true, complete: 'plan' } },
	examples: ['fuel plan diff', 'fuel plan diff e-3fa9c1'],
	writes: false,
	load: (): Promise<CommandModule> => import('../plan-diff.ts'),
});

export const planOpsValidate = command({
	name: 'plan ops validate',
	group: 'Change plans',
	summary: 'Check a batch of operations against the schema',
	details: opsDetails,
	args: opsArgs,
	writes: false,
	load: (): Promise<CommandModule> => import('../plan-ops-validate.ts'),
});

export const planOpsPreview = command({
	name: 'plan ops preview',
	group: 'Change plans',
	summary: 'Show what a batch would change, writing nothing',
	details: opsDetails,
	args: opsArgs,
	examples: ['fuel plan ops preview ops.json'],
	writes: false,
	load: (): Promise<CommandModule> => import('../plan-ops-preview.ts'),
});

export const planOpsApply = command({
	name: 'plan ops apply',
	group: 'Change plans',
	summary: 'Apply a batch to the plan files, whole or not at all',
	details: opsDetails,
	args: opsArgs,
	examples: ['fuel plan ops apply ops.json', 'fuel plan ops apply - < ops.json'],
	writes: true,
	load: (): Promise<CommandModule> => import('../plan-ops-apply.ts'),
});

const planOpsSchema = command({
	name: 'plan ops schema',
	group: 'Change plans',
	summary: 'Print the JSON Schema of a batch',
	writes: false,
	load: (): Promise<CommandModule> => import('../plan-ops-schema.ts'),
});

export const planCommands: CommandSpec[] = [
	planList,
	planShow,
	planCheck,
	planDiff,
	planOpsValidate,
	planOpsPreview,
	planOpsApply,
	planOpsSchema,
];
