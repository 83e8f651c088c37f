import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isSecretFile } from '../../project/secrets.ts';
import type { SlashCommand } from '../../session/slash-commands.ts';
import { cleanLine } from '../text.ts';

export interface Suggestions {
	/** The typed text that a choice replaces. */
	prefix: string;
	items: { value: string; label: string; description?: string }[];
}

export type Completer = (lines: string[], row: number, column: number) => Suggestions | undefined;

const limits = { indexed: 20_000, shown: 30 };
const unindexed = /^(\..*|node_modules|vendor|target|dist|build|__pycache__|venv)$/;

/** Completes a slash command at the start of a message, and `@path` anywhere. */
export function createCompleter(commands: readonly SlashCommand[], cwd: string): Completer {
	let index: string[] | undefined;
	const paths = (typed: string): string[] => {
		const folder = typed.slice(0, typed.lastIndexOf('/') + 1);
		const wanted = typed.toLowerCase();
		const near = entriesOf(cwd, folder).filter(
			(path) => path.toLowerCase().startsWith(wanted) && (typed !== folder || path[folder.length] !== '.'),
		);
		if (near.includes(typed)) return [];
		index ??= indexOf(cwd);
		return [
			...new Set([...near, ...(typed === folder ? [] : index.filter((path) => path.toLowerCase().includes(wanted)))]),
		];
	};
	return (lines, row, column) => {
		const before = (lines[row] ?? '').slice(0, column);
		const prefix =
			/^\/[a-z]*$/.exec(lines.length === 1 ? before : '')?.[0] ?? /(?<=^|\s)@[^\s"]*$/.exec(before.slice(-300))?.[0];
		if (prefix === undefined) return undefined;
		const items = prefix.startsWith('/')
			? commands
					.filter(({ name }) => name.startsWith(prefix.slice(1)))
					.map(({ name, help }) => ({ value: `/${name}`, label: `/${name}`, description: help }))
			: paths(prefix.slice(1))
					.slice(0, limits.shown)
					.map((path) => ({ value: `@${path.replaceAll(' ', '\\ ')}`, label: path }));
		return items.length > 0 ? { prefix, items } : undefined;
	};
}

// Read from the disk, not from git, which would start programs that the repository's configuration names.
function indexOf(cwd: string): string[] {
	const paths = entriesOf(cwd, '');
	for (const path of paths) {
		if (paths.length > limits.indexed) break;
		if (path.endsWith('/') && !unindexed.test(path.split('/').at(-2) ?? ''))
			for (const child of entriesOf(cwd, path)) paths.push(child);
	}
	return paths;
}

/** A folder's name ends in a slash. */
function entriesOf(cwd: string, folder: string): string[] {
	let entries: Dirent[];
	try {
		entries = readdirSync(join(cwd, folder), { withFileTypes: true });
	} catch {
		return [];
	}
	return entries
		.map((entry) => `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`)
		.filter((path) => path === cleanLine(path) && !path.endsWith('.git/') && !isSecretFile(path));
}
