import { statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { decodeText } from '../system/encoding.ts';
import { readIfPresent, realPath } from '../system/files.ts';
import { isInside } from './project.ts';
import { isSecretFile } from './secrets.ts';

const names = ['CLAUDE.md', join('.claude', 'CLAUDE.md'), 'CLAUDE.local.md', 'AGENTS.md'];
const maxCharacters = 40_000;
const maxFiles = 20;

/**
 * A project's instructions for agents, with the Markdown files that they name as `@path`, each in a `<file>` element.
 * Claude Code does not read them itself once a repository's settings are switched off. `top` bounds what may be read.
 */
export function projectInstructions(root: string, top = root): string {
	const paths = new Set(
		[...new Set([top, root])].flatMap((folder) => names.map((name) => realPath(join(folder, name)))),
	);
	const parts: string[] = [];
	for (const path of paths) {
		const isReadable =
			isInside(top, path) && !isSecretFile(path) && statSync(path, { throwIfNoEntry: false })?.isFile();
		const bytes = isReadable && parts.length < maxFiles ? readIfPresent(path) : undefined;
		if (!bytes) continue;
		const text = decodeText(bytes).slice(0, maxCharacters).trim();
		parts.push(`<file path=${JSON.stringify(relative(root, path))}>\n${text}\n</file>`);
		for (const [, mention = ''] of text.matchAll(/(?:^|\s)@([\w./-]{1,200}\.md)\b/g))
			paths.add(realPath(resolve(dirname(path), mention)));
	}
	return parts.join('\n\n');
}
