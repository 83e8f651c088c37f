// Which of Claude's reads need the user's leave.
import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import { realPath } from '../../system/files.ts';
import { isInside, type Project, projectPath } from '../../project/project.ts';
import { isSecretFile } from '../../project/secrets.ts';
import { oneLine } from '../../system/words.ts';

type Input = Record<string, unknown>;

export interface Reach {
	/** With links resolved. */
	path: string;
	place: 'inside' | 'outside' | 'secret';
}

export function reachOf(project: Project, path: string): Reach {
	const named = resolve(project.root, path.replace(/^~(?=$|[/\\])/, homedir()));
	const real = realPath(named);
	const top = project.gitRoot ?? project.root;
	if (isSecretFile(named) || isSecretFile(real)) return { path: real, place: 'secret' };
	return { path: real, place: isInside(top, real) ? 'inside' : 'outside' };
}

/** The farthest place that a call of Read, Grep or Glob looks at. */
export function reachOfCall(project: Project, tool: string, input: Input): Reach {
	const base = reachOf(project, textOf(input.file_path ?? input.path).trim());
	const pattern = tool === 'Glob' ? textOf(input.pattern) : '';
	if (pattern === '') return base;
	const firstWildcard = pattern.search(/[*?[{]|$/);
	// After a wildcard there is no telling where a pattern leads.
	if (/\.\.|[{,][/~]/.test(pattern.slice(firstWildcard)))
		return { path: resolve(base.path, pattern), place: 'outside' };
	const fixedPart = pattern.slice(0, firstWildcard).replace(/[^/\\]*$/, '');
	return reachOf(
		project,
		isAbsolute(fixedPart) || fixedPart.startsWith('~') ? fixedPart : resolve(base.path, fixedPart),
	);
}

/** A line for the chat. Undefined for a tool that is not a read. */
export function describeRead(project: Project, tool: string, input: Input): string | undefined {
	const path = projectPath(project, resolve(project.root, textOf(input.file_path ?? input.path)));
	const search = `${oneLine(textOf(input.pattern)).slice(0, 200)}${path ? ` in ${path}` : ''}`;
	return { Read: `Read ${path}`, Grep: `Search ${search}`, Glob: `List ${search}` }[tool];
}

function textOf(value: unknown): string {
	return typeof value === 'string' ? value : '';
}
