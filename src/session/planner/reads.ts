import { resolve } from 'node:path';
import { textOf } from '../../agents/paths.ts';
import { type Project, projectPath } from '../../project/project.ts';
import { oneLine } from '../../system/words.ts';

/** A line for the chat. Undefined for a tool that is not a read. */
export function describeRead(project: Project, tool: string, input: Record<string, unknown>): string | undefined {
	const path = projectPath(project, resolve(project.root, textOf(input.file_path ?? input.path)));
	const search = `${oneLine(textOf(input.pattern)).slice(0, 200)}${path ? ` in ${path}` : ''}`;
	return { Read: `Read ${path}`, Grep: `Search ${search}`, Glob: `List ${search}` }[tool];
}
