// Paths as Claude Code's settings and rules name them, which is much as .gitignore does.
import { relative } from 'node:path';
import picomatch from 'picomatch';
import { isInside } from '../../project/project.ts';

/** A pattern with no slash inside it holds at any depth. The result starts at the folder that it was written for. */
export function anchored(pattern: string): string {
	const bare = pattern.replace(/^\.\//, '');
	return bare.replace(/\/(\*\*)?$/, '').includes('/') ? bare.replace(/^\//, '') : `**/${bare}`;
}

/** Whether a path, or a folder above it, fits an anchored pattern. */
export function matcher(base: string, pattern: string): (path: string) => boolean {
	const glob = pattern.replace(/\/$/, '').replace(/(?<!\\)[()|]/g, '\\$&') || '**';
	const fits = picomatch([glob, `${glob}/**`], { dot: true, nocase: true, nonegate: true, noextglob: true });
	return (path) => isInside(base, path) && fits(relative(base, path));
}
