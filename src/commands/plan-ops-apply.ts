import { count } from '../system/words.ts';
import { opsJson, opsLines } from '../terminal/ops.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { applyOps } from '../tracker/plans/ops.ts';
import type { planOpsApply } from './catalog/plans.ts';
import { loadOps } from './support/ops-input.ts';
import type { Invocation } from './support/spec.ts';

export async function run({ args, project, cwd, json }: Invocation<typeof planOpsApply>): Promise<void> {
	const result = opsJson(project, applyOps(project, await loadOps(args.file, cwd)));
	if (json) return printJson({ ...result, applied: true });
	print(opsLines(result));
	if (result.files.length > 0) print(['', `Applied to ${count(result.files.length, 'plan')}.`]);
	for (const { epic_id, change } of result.files) {
		if (epic_id && change === 'update')
			note(`The tasks of ${epic_id} stay as they are until \`fuel accept-plan ${epic_id}\`.`);
	}
}
