import { count } from '../system/words.ts';
import { print, printJson } from '../terminal/output.ts';
import type { planOpsValidate } from './catalog/plans.ts';
import { loadOps } from './support/ops-input.ts';
import type { Invocation } from './support/spec.ts';

export async function run({ args, cwd, json }: Invocation<typeof planOpsValidate>): Promise<void> {
	const { actions } = await loadOps(args.file, cwd);
	if (json) printJson({ valid: true, actions: actions.length });
	else print(`Valid: ${count(actions.length, 'action')}.`);
}
