import { opsJson, opsLines } from '../terminal/ops.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { previewOps } from '../tracker/plans/ops.ts';
import type { planOpsPreview } from './catalog/plans.ts';
import { loadOps } from './support/ops-input.ts';
import type { Invocation } from './support/spec.ts';

export async function run({ args, project, cwd, json }: Invocation<typeof planOpsPreview>): Promise<void> {
	const result = opsJson(project, previewOps(project, await loadOps(args.file, cwd)));
	if (json) return printJson({ ...result, applied: false });
	print(opsLines(result));
	if (result.files.length > 0) note('\nPreview only: `fuel plan ops apply` writes it.');
}
