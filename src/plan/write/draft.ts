import { mkdirSync, writeFileSync } from 'node:fs';
import { errorCode } from '../../system/errors.ts';
import type { Project } from '../../project/project.ts';
import { stampPlan } from './edit.ts';
import { LineEditor } from '../syntax/lines.ts';
import { parsePlan } from '../parse.ts';
import { escapeTitle } from './render.ts';
import { newDraftPath } from '../store.ts';
import { projectTemplate } from '../template.ts';

// The examples are in comments, so that the untouched template has nothing to do.
const builtInTemplate = `# Epic: Untitled plan

## Plan

<!-- The problem, the approach, decisions and why, and what is out of scope. -->

## Acceptance Criteria

<!-- What is true when the work is done. Write yours below this comment:
- [ ] AC1 A client over its limit gets 429
  - verify: \`npm test -- limit\`
-->

## Tasks

<!-- One checkbox a task; keys and fields are optional. Write yours below this comment:
- [ ] T1 Add a token bucket
  - files: \`src/bucket.ts\` (new)
  - verify: \`npm test -- bucket\`
- [ ] T2 Frontend: Show the quota
  - after: T1
  - covers: AC1
-->
`;

/** Writes a new draft from the project's template or the built-in one. It never overwrites. */
export function writeDraft(project: Project, title: string | undefined): { path: string; title: string } {
	const titled = withTitle(projectTemplate(project) ?? builtInTemplate, title);
	const plan = parsePlan(titled);
	const text = stampPlan(titled, plan, { created: new Date().toISOString() });
	mkdirSync(project.plansDir, { recursive: true });
	const taken = new Set<string>();
	for (;;) {
		const path = newDraftPath(project, plan.title, (candidate) => taken.has(candidate));
		try {
			writeFileSync(path, text, { flag: 'wx' });
			return { path, title: plan.title };
		} catch (error) {
			if (errorCode(error) !== 'EEXIST') throw error;
			taken.add(path);
		}
	}
}

// A template may be a copy of an old plan, whose id and date must not pass to the draft.
function withTitle(template: string, title: string | undefined): string {
	const undated = template.replace(/^Created: \d\S*[ \t]*(?:\r?\n|$)/m, '');
	const plan = parsePlan(undated);
	const editor = new LineEditor(undated);
	const { line = 0, endLine = 0 } = plan.titleAt ?? {};
	const isUnderlined = !editor.get(line).trimStart().startsWith('#');
	// In a template that has no title, the first section's heading is read as one.
	const hasTitle = plan.titleAt && (isUnderlined || /^\s*(?:#\s|#+\s+epic\s*:)/i.test(editor.get(line)));
	const heading = `# Epic: ${escapeTitle(title ?? ((hasTitle && plan.title) || 'Untitled plan'))}`;
	if (hasTitle) {
		editor.set(line, heading);
		if (isUnderlined) editor.remove(line + 1, endLine + 1);
	} else editor.insertAfter(0, [heading, '']);
	return editor.toString();
}
