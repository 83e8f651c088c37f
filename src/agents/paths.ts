// The one policy on which paths a model may use, in planning and in the loop.
import { lstatSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { realPath } from '../system/files.ts';
import { findProject, isInside } from '../project/project.ts';
import { prompt } from '../project/prompts.ts';
import { isSecretFile } from '../project/secrets.ts';
import type { Denies } from './rules/deny.ts';

export interface Area {
	cwd: string;
	/** The paths that Fuel linked into a workspace, from `cwd`. They lead out of it, for reading only. */
	links?: readonly string[];
	denied?: Denies;
	/** What it lets commands reach beyond the workspace, file tools reach too. */
	sandbox?: Sandbox;
}

export interface Reach {
	/** With links resolved. */
	path: string;
	place: 'inside' | 'outside' | 'secret' | 'denied';
}

export type Use = 'read' | 'write';

export function reachOf({ cwd, links = [], denied, sandbox }: Area, given: string, use: Use = 'read'): Reach {
	const named = resolve(cwd, given.replace(/^~(?=$|\/)/, homedir()));
	const [top, path] = [topOf(cwd), realPath(named)];
	if (use === 'read' && [named, path].some(isSecretFile)) return { path, place: 'secret' };
	if ([named, path].some((each) => denied?.deniesPath(each, use))) return { path, place: 'denied' };
	const folders = use === 'read' ? [top, ...links.map((link) => realPath(resolve(cwd, link)))] : [top];
	// A link that is left after resolving leads to a file that does not exist yet, anywhere.
	const isDangling = use === 'write' && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
	const isGranted = folders.some((folder) => isInside(folder, path)) || sandbox?.allows(path, use);
	const isOwn = isGranted && !isInside(join(top, '.git'), path);
	return { path, place: isOwn && !isDangling ? 'inside' : 'outside' };
}

/** The farthest place that a call of one of Claude Code's file tools looks at. */
export function reachOfCall(area: Area, tool: string, input: Record<string, unknown>, use: Use = 'read'): Reach {
	const field = { Grep: 'path', Glob: 'path', NotebookEdit: 'notebook_path' }[tool] ?? 'file_path';
	const base = reachOf(area, textOf(input[field]).trim(), use);
	const pattern = tool === 'Glob' ? textOf(input.pattern) : '';
	if (pattern === '') return base;
	const firstWildcard = pattern.search(/[*?[{]|$/);
	// After a wildcard there is no telling where a pattern leads.
	if (/\.\.|[{,][/~]/.test(pattern.slice(firstWildcard)))
		return { path: resolve(base.path, pattern), place: 'outside' };
	const fixedPart = pattern.slice(0, firstWildcard).replace(/[^/]*$/, '');
	return reachOf(area, isAbsolute(fixedPart) || fixedPart.startsWith('~') ? fixedPart : resolve(base.path, fixedPart));
}

/** By its name alone: for a search's results, and for files that are only in the history. */
export function isBarred({ denied }: Area, path: string): boolean {
	return isSecretFile(path) || (denied?.deniesPath(path, 'read') ?? false);
}

/** Why a step may not use the path, in words for the model. */
export function pathRefusal({ path, place }: Reach): string | undefined {
	return place === 'inside' ? undefined : prompt(`agents#${place}`, { path });
}

/** The project may be one folder of its repository. */
export function topOf(cwd: string): string {
	const { gitRoot, root } = findProject(cwd);
	return gitRoot ?? root;
}

export function textOf(value: unknown): string {
	return typeof value === 'string' ? value : '';
}
