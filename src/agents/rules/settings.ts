// What Fuel takes from Claude Code's settings files. A repository's own are never loaded, as they can name programs.
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { parse, type ParseError } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import * as z from 'zod';
import { findProject, isInside } from '../../project/project.ts';
import { decodeText } from '../../system/encoding.ts';
import { FuelError } from '../../system/errors.ts';
import { readIfPresent, realPath } from '../../system/files.ts';

export interface AgentPlace {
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

export function layoutOf(place: AgentPlace): Layout {
	const cwd = realPath(place.cwd);
	const top = findProject(cwd).gitRoot ?? cwd;
	const start = realPath(place.startedIn ?? cwd);
	const home = realPath(place.env.HOME ?? homedir());
	return {
		cwd,
		top,
		origin: place.checkout ? (findProject(place.checkout).gitRoot ?? place.checkout) : top,
		folders: foldersDownTo(top, isInside(cwd, start) ? start : cwd),
		home,
		userDir: place.env.CLAUDE_CONFIG_DIR || join(home, '.claude'),
	};
}

/** Where a path of the workspace is in the user's checkout. Any other path stays as it is. */
export function inCheckout({ top, origin }: Layout, path: string): string {
	return isInside(top, path) ? join(origin, relative(top, path)) : path;
}

export function checkoutFolders(layout: Layout): string[] {
	return layout.folders.map((folder) => inCheckout(layout, folder));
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
	const { permissions, claudeMdExcludes } = readSettingsFile(path, schema, 'deny rules');
	return { ...permissions, claudeMdExcludes };
}

/** A settings file of an agent program, in JSON or TOML. A missing one counts as empty. */
export function readSettingsFile<Data extends object>(path: string, shape: z.ZodType<Data>, contents: string): Data {
	const text = decodeText(readIfPresent(path) ?? Buffer.alloc(0));
	const { value, problem } = path.endsWith('.toml') ? fromToml(text) : fromJson(text);
	const { data, error } = shape.safeParse(value ?? {});
	if (data && !problem) return data;
	const cause = problem ?? error?.issues.map((issue) => `${issue.path.join('.') || 'the file'}: ${issue.message}`)[0];
	throw new FuelError('bad_settings', `The ${contents} in ${path} cannot be read: ${cause}.`, {
		hint: 'Fix the file and try again.',
	});
}

function fromJson(text: string): { value?: unknown; problem?: string } {
	const errors: ParseError[] = [];
	const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
	return {
		value,
		problem: errors[0] && `line ${text.slice(0, errors[0].offset).split('\n').length} is not valid JSON`,
	};
}

function fromToml(text: string): { value?: unknown; problem?: string } {
	try {
		return { value: parseToml(text) };
	} catch (error) {
		if (!(error instanceof TomlError)) throw error;
		return { problem: `line ${error.line} is not valid TOML` };
	}
}
