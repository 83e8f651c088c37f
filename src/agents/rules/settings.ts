// What Fuel takes from Claude Code's settings files. A repository's own are never loaded, as they can name programs.
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import * as z from 'zod';
import { findProject, isInside } from '../../project/project.ts';
import { decodeText } from '../../system/encoding.ts';
import { FuelError } from '../../system/errors.ts';
import { readIfPresent, realPath } from '../../system/files.ts';

export interface Site {
	/** Where the model works. */
	cwd: string;
	env: NodeJS.ProcessEnv;
	/** What `cwd` is a workspace of. It has the files that git ignores, and settings that no step has edited. */
	checkout?: string;
	/** The folder that the user started in, if that is below `cwd`. */
	startedIn?: string;
}

export interface Layout {
	cwd: string;
	top: string;
	/** The top of the user's checkout, which is `top` unless that is a workspace. */
	origin: string;
	/** From `top` down to where the user started. */
	folders: string[];
	home: string;
	/** Claude Code's own folder. */
	userDir: string;
}

export interface Settings {
	/** Where its patterns start: `/x` at `anchor`, and `./x` at `base`. */
	anchor: string;
	base: string;
	deny: string[];
	ask: string[];
	claudeMdExcludes: string[];
}

const strings = z.array(z.string()).default([]);
const schema = z.object({
	permissions: z.object({ deny: strings, ask: strings }).prefault({}),
	claudeMdExcludes: strings,
});
const managedDir = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

export function layoutOf(site: Site): Layout {
	const cwd = realPath(site.cwd);
	const top = findProject(cwd).gitRoot ?? cwd;
	const start = realPath(site.startedIn ?? cwd);
	const home = realPath(site.env.HOME ?? homedir());
	return {
		cwd,
		top,
		origin: site.checkout ? (findProject(site.checkout).gitRoot ?? site.checkout) : top,
		folders: foldersDownTo(top, isInside(cwd, start) ? start : cwd),
		home,
		userDir: site.env.CLAUDE_CONFIG_DIR || join(home, '.claude'),
	};
}

export function foldersDownTo(top: string, folder: string): string[] {
	return folder === top || !isInside(top, folder) ? [top] : [...foldersDownTo(top, join(folder, '..')), folder];
}

/** The organisation's, the user's and the project's. */
export function readSettings({ cwd, top, origin, folders, userDir }: Layout): Settings[] {
	return [
		{ anchor: cwd, base: cwd, ...readFile(join(managedDir, 'managed-settings.json')) },
		{ anchor: userDir, base: cwd, ...readFile(join(userDir, 'settings.json')) },
		...folders.flatMap((folder) =>
			['settings.json', 'settings.local.json'].map((name) => ({
				anchor: folder,
				base: folder,
				...readFile(join(origin, relative(top, folder), '.claude', name)),
			})),
		),
	];
}

// Claude Code passes over a file that it cannot read. Its rules would then be lost in silence.
function readFile(path: string): Pick<Settings, 'deny' | 'ask' | 'claudeMdExcludes'> {
	const { permissions, claudeMdExcludes } = readClaudeFile(path, schema, 'deny rules');
	return { ...permissions, claudeMdExcludes };
}

/** One of Claude Code's JSON files. A missing one counts as empty. */
export function readClaudeFile<Data extends object>(path: string, shape: z.ZodType<Data>, contents: string): Data {
	const text = decodeText(readIfPresent(path) ?? Buffer.alloc(0));
	const errors: ParseError[] = [];
	const { data, error } = shape.safeParse(
		parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {},
	);
	if (data && !errors[0]) return data;
	const cause = errors[0]
		? `line ${text.slice(0, errors[0].offset).split('\n').length} is not valid JSON`
		: error?.issues.map((issue) => `${issue.path.join('.') || 'the file'}: ${issue.message}`)[0];
	throw new FuelError('bad_settings', `The ${contents} in ${path} cannot be read: ${cause}.`, {
		hint: 'Fix the file. No model is started without them.',
	});
}
