import { join } from 'node:path';
import { decodeText } from '../system/encoding.ts';
import { readIfPresent, realPath } from '../system/files.ts';
import { isInside, type Project } from '../project/project.ts';
import type { Plan } from './model.ts';
import { parsePlan } from './parse.ts';

/** The project's own `.fuel/plan-template.md`, if it has one. A link out of the project is not followed. */
export function projectTemplate(project: Project): string | undefined {
	const path = join(project.fuelDir, 'plan-template.md');
	const bytes = isInside(project.root, realPath(path)) ? readIfPresent(path) : undefined;
	return bytes && decodeText(bytes);
}

/** Whether the plan's only items are the template's placeholders. */
export function isUntouchedTemplate(project: Project, plan: Plan): boolean {
	const template = projectTemplate(project);
	if (template === undefined) return false;
	const itemsOf = ({ tasks, criteria }: Plan): string =>
		JSON.stringify([...tasks, ...criteria].map(({ title, description, verify }) => [title, description, verify]));
	return plan.tasks.length + plan.criteria.length > 0 && itemsOf(parsePlan(template)) === itemsOf(plan);
}
