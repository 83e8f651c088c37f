// The team's instructions and skills. Claude Code does not load them once a repository's settings are switched off.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import { isSecretFile } from '../../project/secrets.ts';
import { decodeText } from '../../system/encoding.ts';
import { listFolder, realPath } from '../../system/files.ts';
import { oneLine } from '../../system/words.ts';
import { denyRules } from './deny.ts';
import { importsOf, type Parts, partsOf } from './markdown.ts';
import { anchored, matcher } from './patterns.ts';
import { foldersDownTo, type Layout, readSettings } from './settings.ts';

const names = ['CLAUDE.md', join('.claude', 'CLAUDE.md'), 'CLAUDE.local.md', 'AGENTS.md'];
const limits = { fileBytes: 200_000, importDepth: 4, descriptionCharacters: 500 };

/** What one context has been told, and has yet to be. Each text is given once. */
export class Instructions {
	/** What holds from the start. */
	readonly opening: string;
	private readonly layout: Layout;
	private readonly shown: (path: string) => string;
	private readonly isBarred: (path: string) => boolean;
	private readonly parents: string[];
	private readonly atOpening: ReadonlySet<string>;
	private given = new Set<string>();

	/** `shown` gives the name by which the model can read a file. */
	constructor(layout: Layout, shown: (path: string) => string) {
		const settings = readSettings(layout);
		const denied = denyRules(layout, settings);
		const excludes = settings.flatMap(({ claudeMdExcludes }) =>
			claudeMdExcludes.map((pattern) => matcher('/', pattern.replace(/^\//, ''))),
		);
		this.layout = layout;
		this.shown = shown;
		this.isBarred = (path) =>
			isSecretFile(path) || denied.deniesPath(path, 'read') || excludes.some((fits) => fits(path));
		this.parents = foldersDownTo('/', layout.top).slice(0, -1);
		this.opening = [...this.parents, ...layout.folders].flatMap((folder) => this.ofFolder(folder)).join('\n\n');
		this.atOpening = new Set(this.given);
	}

	/** What begins to hold now that a file was read or written: its folders' own, and the rules for its path. */
	reaching(file: string): string[] {
		const { top, cwd, userDir } = this.layout;
		if (!isInside(top, file)) return [];
		const scoped = (claudeDir: string, base: string): string[] =>
			this.rules(claudeDir, (paths) => paths.some((pattern) => matcher(base, anchored(pattern))(file)));
		return [
			...scoped(userDir, cwd),
			...[...this.parents, ...foldersDownTo(top, dirname(file))].flatMap((folder) => [
				...this.ofFolder(folder),
				...scoped(join(folder, '.claude'), folder),
			]),
		];
	}

	/** For a context that starts afresh or was compacted, and so has only the opening. */
	forget(): void {
		this.given = new Set(this.atOpening);
	}

	private ofFolder(folder: string): string[] {
		if (this.given.has(folder)) return [];
		this.given.add(folder);
		const { top, userDir } = this.layout;
		const claudeDir = join(folder, '.claude');
		const files = names.map((name) => join(folder, name));
		// Claude Code loads the user's own.
		return [
			...files.filter((path) => !isInside(userDir, path)).flatMap((path) => this.load(path)),
			...(claudeDir === userDir ? [] : this.rules(claudeDir, (paths) => paths.length === 0)),
			...(isInside(top, folder) ? this.skills(claudeDir) : []),
		];
	}

	private rules(claudeDir: string, holds: (paths: string[]) => boolean): string[] {
		return markdownIn(join(claudeDir, 'rules')).flatMap((path) =>
			holds(this.read(path)?.paths ?? []) ? this.load(path) : [],
		);
	}

	// A skill is a file to read, so none of its shell lines or hooks can run.
	private skills(claudeDir: string): string[] {
		const skillsDir = join(claudeDir, 'skills');
		const files = listFolder(skillsDir).map((name) => join(skillsDir, name, 'SKILL.md'));
		const lines = [...files, ...markdownIn(join(claudeDir, 'commands'))].flatMap((path) => {
			const parts = isInside(this.layout.top, realPath(path)) ? this.read(path) : undefined;
			if (!parts || parts.isManual) return [];
			const about = oneLine(parts.description || (parts.body.split('\n')[0] ?? ''));
			return `- ${this.shown(path)}: ${about.slice(0, limits.descriptionCharacters)}`;
		});
		return lines.length > 0 ? [prompt('rules#skills', { skills: lines.join('\n') })] : [];
	}

	/** A file and its imports. What an import or a link of the project's finds outside it is only named. */
	private load(named: string, depth = 0): string[] {
		if (!this.isAllowed(named)) return [];
		const path = realPath(named);
		if (this.given.has(path)) return [];
		this.given.add(path);
		const { top, home } = this.layout;
		const leadsOut = !isInside(top, path) && (depth > 0 || isInside(top, named));
		const body = leadsOut ? undefined : this.read(path)?.body;
		if (body === undefined) return [prompt('rules#unread', { path: this.shown(path) })];
		if (body === '') return [];
		return [
			`<file path=${JSON.stringify(this.shown(named))}>\n${body}\n</file>`,
			...(depth < limits.importDepth ? importsOf(body) : []).flatMap((name) =>
				this.load(resolve(dirname(path), name.replace(/^~(?=\/)/, home)), depth + 1),
			),
		];
	}

	private read(path: string): Parts | undefined {
		if (!this.isAllowed(path) || statSync(path).size > limits.fileBytes) return undefined;
		const text = decodeText(readFileSync(path));
		return text.includes('\0') ? undefined : partsOf(text);
	}

	private isAllowed(path: string): boolean {
		return existsSync(path) && statSync(path).isFile() && ![path, realPath(path)].some(this.isBarred);
	}
}

/** At any depth, through links. */
function markdownIn(path: string, seen = new Set<string>()): string[] {
	if (!existsSync(path)) return [];
	if (!statSync(path).isDirectory()) return path.endsWith('.md') ? [path] : [];
	// A link could lead in a circle, or over the whole disk.
	if (seen.has(realPath(path)) || seen.size > 200) return [];
	seen.add(realPath(path));
	return listFolder(path)
		.sort()
		.flatMap((name) => markdownIn(join(path, name), seen));
}
