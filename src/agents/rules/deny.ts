// The `permissions.deny` rules of Claude Code's settings. They can only narrow what a model does.
import { join, relative } from 'node:path';
import { isInside } from '../../project/project.ts';
import { anchored, matcher } from './patterns.ts';
import type { Layout, Settings } from './settings.ts';

/** What the settings of some program deny. What may not be read may not be written either. */
export interface Denies {
	deniesPath: (path: string, use: 'read' | 'write') => boolean;
	deniesCommand: (command: string) => boolean | Promise<boolean>;
}

export interface DenyRules extends Denies {
	/** As Claude Code takes them, when it works in `cwd`. */
	rules: string[];
	deniesCommand: (command: string) => boolean;
}

interface Place {
	base: string;
	pattern: string;
}

const pathTools = ['Read', 'Edit', 'Write'];

export function denyRules(layout: Layout, sources: readonly Settings[]): DenyRules {
	const rules: string[] = [];
	const paths: { tool: string; fits: (path: string) => boolean }[] = [];
	const commands: RegExp[] = [];
	for (const source of sources)
		for (const rule of source.deny) {
			const [whole, tool = '', detail] = /^([\w*-]+)(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
			// An exception could lift a rule of another file, or one for secrets.
			if (!whole || (pathTools.includes(tool) && detail?.startsWith('!'))) continue;
			if (tool === 'Bash') commands.push(commandPattern(detail || '*'));
			if (!pathTools.includes(tool) || !detail) rules.push(whole);
			if (!pathTools.includes(tool)) continue;
			for (const place of placesOf(layout, source, detail || '//**')) {
				paths.push({ tool, fits: matcher(place.base, place.pattern) });
				if (detail) rules.push(`${tool}(${spell(layout.cwd, place)})`);
			}
		}
	return {
		rules: [...new Set(rules)],
		deniesPath: (path, use) => paths.some(({ tool, fits }) => (tool === 'Read' || use === 'write') && fits(path)),
		deniesCommand: (command) =>
			[command.trim(), ...commandParts(command)].some((part) => commands.some((pattern) => pattern.test(part))),
	};
}

/** The simple commands of a command line, without the variables that are set before them. */
export function commandParts(command: string): string[] {
	return command
		.replace(/\d?>&\d|&>/g, '')
		.split(/[;&|\n`()]/)
		.map((part) => part.trim().replace(/^(\w+=\S*\s+)+/, ''))
		.filter(Boolean);
}

function placesOf({ top, origin, home }: Layout, { anchor, base }: Settings, detail: string): Place[] {
	if (detail.startsWith('../')) {
		const [up = ''] = /^(\.\.\/)+/.exec(detail) ?? [];
		return [{ base: join(base, up, '.'), pattern: detail.slice(up.length) }];
	}
	if (!/^[/~]\//.test(detail)) return [{ base: detail.startsWith('/') ? anchor : base, pattern: anchored(detail) }];
	const place = { base: detail.startsWith('~') ? home : '/', pattern: detail.slice(2) };
	// A rule that names a file of the checkout in full holds for its copy in a workspace too.
	const full = join(place.base, place.pattern);
	return top !== origin && isInside(origin, full) ? [place, { base: top, pattern: relative(origin, full) }] : [place];
}

function spell(cwd: string, { base, pattern }: Place): string {
	const start = base === cwd ? '' : `/${base.replace(/\/$/, '').replace(/[[\]*?]/g, '\\$&')}`;
	// Claude Code splits a list of rules after a closing bracket, so a wildcard stands for one.
	return `${start}/${pattern}`.replace(/\\?[()]/g, '?');
}

/** `touch:*` and `touch *` fit `touch` with or without arguments. Any other `*` fits any text. */
export function commandPattern(detail: string): RegExp {
	const stem = detail.replace(/[: ]\*$/, '');
	const source = stem
		.replace(/[^\w *]/g, '\\$&')
		.replaceAll('*', '.*')
		.replaceAll(' ', '\\s+');
	return new RegExp(`^${source}${stem === detail ? '' : '(\\s.*)?'}$`, 's');
}
