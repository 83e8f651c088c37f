import { relative } from 'node:path';
import { writeDraft } from '../plan/draft.ts';
import { realPath } from '../system/files.ts';
import { projectPath } from '../project/project.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { requireTitle } from '../tracker/work/add.ts';
import type { draftPlan } from './catalog/drafts.ts';
import type { Invocation } from './support/spec.ts';

export function run({ args, project, cwd, json }: Invocation<typeof draftPlan>): void {
	const { path, title } = writeDraft(project, args.title.length === 0 ? undefined : requireTitle(args.title.join(' ')));
	if (json) return printJson({ title, plan_file: projectPath(project, path) });
	print(relative(realPath(cwd), path));
	note('Write its tasks, then load them with `fuel accept-plan`.');
}
