// A build file as it was, but with what the new code needs to build: added lines, and dependencies.
import { basename, extname } from 'node:path';
import { parse } from 'jsonc-parser';
import { isRecord } from '../../system/values.ts';
import { type Change, type Hunk, hunksOf, linesOf } from '../changes/changes.ts';

export interface Restored {
	/** Undefined if all that changed stays. */
	text: string | undefined;
	/** The first line of each sort of edit. */
	lines: { undone?: number; added?: number; dependencies?: number };
}

type Json = Record<string, unknown>;

const runnerKeys = ['jest', 'ava', 'mocha', 'tap', 'c8', 'nyc'];
const runnerSection = /^\[+(tool[.:])?(pytest|coverage|tox|poe|hatch\.envs|pdm\.scripts)\b/;
const dependency = /dependenc|requires?\b|^(overrides|resolutions)$/i;

export function restoreBuildFile(change: Change, changes: readonly Change[]): Restored {
	if (extname(change.path) === '.json') return restoreJson(change);
	const [old, now] = [linesOf(change.before), linesOf(change.after)];
	const lines: Restored['lines'] = {};
	const restored = [...now];
	for (const hunk of hunksOf(change).reverse()) {
		const { line, oldLine, added, removed } = hunk;
		const isDependencies =
			change.kind === 'manifest' &&
			removed.every((_, index) => isDependency(old, oldLine + index)) &&
			added.every((_, index) => isDependency(now, line + index));
		const sort = isDependencies ? 'dependencies' : onlyAdds(hunk, changes) ? 'added' : 'undone';
		if ([...added, ...removed].every((text) => /^\s*(#|$)/.test(text))) continue;
		lines[sort] = line + 1;
		if (sort === 'undone') restored.splice(line, added.length, ...removed);
	}
	const text = `${restored.join('\n')}\n`;
	const settled = withSettingsOf(change.path, change.before, text);
	if (settled !== undefined)
		return { text: settled, lines: { ...lines, added: undefined, undone: lines.undone ?? lines.added ?? 1 } };
	return { text: lines.undone === undefined ? undefined : text, lines };
}

/** The manifest `text` with the settings for running tests that `source` has. Undefined if it has them already. */
export function withSettingsOf(path: string, source: string, text: string): string | undefined {
	if (basename(path) === 'package.json') {
		const [from, into] = [objectOf(source), objectOf(text)];
		const keys = ['scripts', ...runnerKeys].filter((key) => !isSame(from[key], into[key]));
		return keys.length > 0
			? jsonText({ ...into, ...Object.fromEntries(keys.map((key) => [key, from[key]])) })
			: undefined;
	}
	if (!/^(pyproject\.toml|setup\.cfg)$/.test(basename(path))) return undefined;
	const sections = (toml: string, isRunner: boolean): string =>
		toml
			.split(/^(?=\[)/m)
			.filter((section) => runnerSection.test(section) === isRunner)
			.map((section) => `${section.trimEnd()}\n`)
			.join('\n');
	return sections(source, true) === sections(text, true)
		? undefined
		: `${sections(text, false)}\n${sections(source, true)}`;
}

function restoreJson({ before, after }: Change): Restored {
	const lines: Restored['lines'] = {};
	const note = (sort: keyof typeof lines, key: string): void => {
		lines[sort] ??= after.slice(0, Math.max(0, after.indexOf(JSON.stringify(key)))).split('\n').length;
	};
	const merge = (old: Json, now: Json, owner = ''): Json => {
		const entries = Object.keys({ ...old, ...now }).map((key) => {
			const [was, is] = [old[key], now[key]];
			if (isSame(was, is)) return [key, is];
			// A package manager runs `pretest` and `posttest` as a part of `test`.
			const isHook = owner === 'scripts' && Object.hasOwn(old, key.replace(/^(pre|post)/, ''));
			const isRunner = owner === '' && runnerKeys.includes(key);
			if (isRecord(was) && isRecord(is) && !isRunner && !dependency.test(key)) return [key, merge(was, is, key)];
			const sort = dependency.test(key)
				? 'dependencies'
				: was === undefined && !isHook && !isRunner
					? 'added'
					: 'undone';
			note(sort, key);
			return [key, sort === 'undone' ? was : is];
		});
		return Object.fromEntries(entries);
	};
	const merged = merge(objectOf(before), objectOf(after));
	return { text: lines.undone === undefined ? undefined : jsonText(merged), lines };
}

// A list of sources that gains or loses a file along with the repository is as good as an added line.
function onlyAdds({ removed, added }: Hunk, changes: readonly Change[]): boolean {
	const wordsIn = (lines: string[]): string[] => lines.join(' ').match(/[^\s"'(),[\]\\]+/g) ?? [];
	const stemOf = (path: string): string => basename(path, extname(path));
	const stems = changes.flatMap(({ path, status, kind }) =>
		status === 'added' || (status === 'deleted' && kind !== 'test') ? stemOf(path) : [],
	);
	const [old, now] = [removed, added].map((lines) =>
		wordsIn(lines)
			.filter((word) => !stems.includes(stemOf(word)))
			.join(' '),
	);
	return removed.every((line) => /^\s*(#|$)/.test(line)) || old === now;
}

/** By the line itself, the less indented ones above it, and its section. */
function isDependency(lines: readonly string[], index: number): boolean {
	let indent = Number.POSITIVE_INFINITY;
	for (const line of lines.slice(0, index + 1).reverse()) {
		if (line.startsWith('[')) return dependency.test(line);
		if (line.trim() === '' || line.search(/\S/) >= indent) continue;
		if (dependency.test(line.replace(/[=:].*/, ''))) return true;
		indent = line.search(/\S/);
	}
	return false;
}

function objectOf(text: string): Json {
	const value: unknown = parse(text.replace(/^\uFEFF/, ''));
	return isRecord(value) ? value : {};
}

function isSame(left: unknown, right: unknown): boolean {
	return JSON.stringify(left) === JSON.stringify(right);
}

function jsonText(value: Json): string {
	return `${JSON.stringify(value, null, 2)}\n`;
}
