// What OpenCode's settings deny its own tools, in the formats of both its versions.
import { join, relative } from 'node:path';
import * as z from 'zod';
import { isInside } from '../../project/project.ts';
import { commandParts, commandPattern, type Denies } from './deny.ts';
import { checkoutFolders, type Layout, readSettingsFile } from './settings.ts';

const rule = z.object({ action: z.string(), resource: z.string(), effect: z.string() });
const byName = <Value>(value: z.ZodType<Value>): z.ZodType<Record<string, Value>> =>
	z.preprocess((given) => (typeof given === 'string' ? { '*': given } : given), z.record(z.string(), value));
// A policy is a list of rules, or one rule whose resource is `tool:resource`. Others are about providers.
const policy = z
	.union([
		z.object({ permissions: z.array(rule) }).transform(({ permissions }) => permissions),
		rule.extend({ action: z.literal('tool.use') }).transform(({ resource, effect }) => {
			const [action = '', ...rest] = resource.split(':');
			return [{ action, resource: rest.join(':') || '*', effect }];
		}),
	])
	.catch([]);
const config = z
	.object({
		permission: byName(byName(z.string())).default({}),
		permissions: z.array(rule).default([]),
		policies: z.array(policy).default([]),
	})
	.transform(({ permission, permissions, policies }) => {
		const older = Object.entries(permission).flatMap(([tool, effects]) =>
			Object.entries(effects).map(([resource, effect]) => ({ action: newNames[tool] ?? tool, resource, effect })),
		);
		return [[...older, ...permissions], policies.flat()];
	});
const newNames: Record<string, string> = { bash: 'shell', write: 'edit', patch: 'edit' };
const systemDir = process.platform === 'darwin' ? '/Library/Application Support/opencode' : '/etc/opencode';

/** In a file's permissions, and in its policies, the last rule that fits decides. No list lifts what another denies. */
export function opencodeDenies(layout: Layout, env: NodeJS.ProcessEnv): Denies {
	const { top, cwd, home } = layout;
	const folders = [
		systemDir,
		env.OPENCODE_CONFIG_DIR || join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode'),
		...checkoutFolders(layout).flatMap((folder) => [folder, join(folder, '.opencode')]),
	];
	const lists = folders
		.flatMap((folder) => [join(folder, 'opencode.json'), join(folder, 'opencode.jsonc')])
		.concat(env.OPENCODE_CONFIG || [])
		.flatMap((path) => readSettingsFile(path, config, 'permissions'))
		.map((rules) =>
			rules.map(({ action, resource, effect }) => ({
				action,
				effect,
				resource: commandPattern(resource.replace(/^(~|\$HOME)(?=\/)/, () => home)),
				isAbsolute: /^[/~$]/.test(resource),
			})),
		);
	const denies = (action: string, value: string, isOutside = false): boolean =>
		lists.some(
			(rules) =>
				rules.findLast(
					(each) => [action, '*'].includes(each.action) && (each.isAbsolute || !isOutside) && each.resource.test(value),
				)?.effect === 'deny',
		);
	const actions = { read: ['read'], write: ['read', 'edit'] };
	return {
		deniesPath: (path, use) =>
			path !== top &&
			actions[use].some((action) =>
				isInside(top, path) ? denies(action, relative(cwd, path)) : denies(action, path, true),
			),
		deniesCommand: (command) => commandParts(command).some((part) => denies('shell', part)),
	};
}
