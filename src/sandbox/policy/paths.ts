// The rules for paths, which the wall and the agents' own file tools both follow.
import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/**
 * `scratch` is an empty folder that takes writes and ends with the step. `closed` is empty and refuses them.
 * `secret` is closed where a command would otherwise see it, and no setting is offered for it.
 */
export type Access = 'read' | 'write' | 'scratch' | 'closed' | 'secret';

export interface Rule {
	path: string;
	access: Access;
	/** The folder that stands in its place. */
	source?: string;
}

export interface PathRules {
	/** With links resolved. Each outranks those before it. */
	rules: Rule[];
	/** The links on the way to them, with their targets. */
	links: Map<string, string>;
}

/** Leaves out what does not exist. The rule for the deepest path decides, and of two for one path the later. */
export function settle(given: readonly Rule[]): PathRules {
	const links = new Map<string, string>();
	const byPath = new Map<string, Rule>();
	for (const rule of given) {
		const isMade = rule.access === 'scratch' || rule.source !== undefined;
		const found = followLinks(rule.path) ?? (isMade ? { real: rule.path, links: [] } : undefined);
		if (!found) continue;
		byPath.set(found.real, { ...rule, path: found.real });
		if (rule.access !== 'closed' && rule.access !== 'secret')
			for (const [path, target] of found.links) links.set(path, target);
	}
	const rules: Rule[] = [];
	for (const rule of [...byPath.values()].sort((left, right) => left.path.length - right.path.length)) {
		const outer = ruleFor(rules, rule.path);
		// Nothing can be mounted where the user has no folder.
		if (isShown(outer) && !existsSync(rule.path)) continue;
		const isNeeded = rule.source || outer.source || outer.access !== rule.access;
		if (rule.access === 'secret' ? isShown(outer) : isNeeded) rules.push(rule);
	}
	return { rules, links };
}

export function ruleFor(rules: readonly Rule[], path: string): Rule {
	return rules.findLast((rule) => holds(rule.path, path)) ?? { path: '/', access: 'closed' };
}

/** For paths that are absolute and normal already. A policy asks this thousands of times. */
export function holds(folder: string, path: string): boolean {
	return path.startsWith(folder) && (folder === '/' || path.length === folder.length || path[folder.length] === '/');
}

/** Whether a command sees the real file there. */
export function isShown({ access, source }: Rule): boolean {
	return source === undefined && (access === 'read' || access === 'write');
}

/** Undefined for a path that leads nowhere. */
export function followLinks(path: string): { real: string; links: [path: string, target: string][] } | undefined {
	if (!existsSync(path)) return undefined;
	const links: [string, string][] = [];
	const ahead = path.split('/');
	let real = '/';
	for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
		const next = join(real, name);
		if (lstatSync(next, { throwIfNoEntry: false })?.isSymbolicLink()) {
			const target = readlinkSync(next);
			links.push([next, target]);
			ahead.unshift(...target.split('/'));
			if (target.startsWith('/')) real = '/';
		} else real = next;
	}
	return { real, links };
}
