// The team's deny rules are patterns, and a wall needs paths.
import { dirname, join } from 'node:path';
import { isSecretFile } from '../../project/secrets.ts';
import { realPath } from '../../system/files.ts';
import { isShown, type Rule, ruleFor } from './paths.ts';

export type Use = 'read' | 'write';
/** What may not be read may not be written either. */
export type Denies = (path: string, use: Use) => boolean;

/** Prints the workspace's top, its files, an empty name, and what git ignores. A task can write this git's settings. */
export const listFiles = [
	'/bin/sh',
	'-c',
	`cd "$(git rev-parse --show-toplevel)" && printf '%s\\0' "$PWD" && git ls-files -zco --exclude-standard &&
	printf '\\0' && git ls-files -zoi --exclude-standard --directory`,
] as const;

/** Ignored files are left alone unless they are secrets: teams deny `dist` to save tokens, and the tests still need it. */
export function rulesDenying(denies: Denies, listing: string, rules: readonly Rule[]): Rule[] {
	const [top = '', ...names] = listing.split('\0');
	const ignoredFrom = names.indexOf('');
	const files = names.filter((name, index) => index < ignoredFrom || isSecretFile(name)).map((name) => join(top, name));
	// A rule for a whole folder also fits a name that is not there.
	const widest = (path: string, use: Use): string =>
		dirname(path).startsWith(`${top}/`) && denies(join(dirname(path), '\u0001'), use)
			? widest(dirname(path), use)
			: path;
	const denied = (use: Use): string[] => {
		const paths = [...files, ...rules.filter(isShown).map(({ path }) => path)].filter((path) => denies(path, use));
		// A link's target has rules of its own.
		return [...new Set(paths.map((path) => widest(path, use)))].filter((path) => realPath(path) === path);
	};
	const hidden = denied('read').map((path): Rule => ({ path, access: 'secret' }));
	const isWritable = (path: string): boolean => ruleFor([...rules, ...hidden], path).access === 'write';
	const frozen = denied('write').filter(isWritable);
	return [...frozen.map((path): Rule => ({ path, access: 'read' })), ...hidden];
}
