// What OpenCode's settings deny its own tools, in the formats of both its versions.
import { join, relative } from 'node:path';
import * as z from 'zod';
import { isInside } from '../../project/project.ts';
import { commandParts, commandPattern, type Denies } from './deny.ts';
import { checkoutFolders, type Layout, readSettingsFile } from './settings.ts';

const rule = z.object({ action: z.string(), resource: z.string(), effect: z.string() });
const byName = <Value>(value: z.ZodType<Value>): z.ZodType<Record<string, Value>> =>
	z.preprocess((given) => (typeof given === 'string' ? { '*': given } : given), z.record(z.string(), value));
const config = z
	.object({ permission: byName(byName(z.string())).default({}), permissions: z.array(rule).default([]) })
	.transform(({ permission, permissions }) => [
		...Object.entries(permission).flatMap(([tool, effects]) =>
			Object.entries(effects).map(([resource, effect]) => ({ action: newNames[tool] ?? tool, resource, effect })),
		),
		...permissions,
	]);
const newNames: Record<string, string> = { bash: 'shell', write: 'edit', patch: 'edit' };
const systemDir = process.platform === 'darwin' ? '/Library/Application Support/opencode' : '/etc/opencode';

/** In a file the last rule that fits decides. No file lifts what another denies. */
export function opencodeDenies(layout: Layout, env: NodeJS.ProcessEnv): Denies {
	const { top, cwd, home } = layout;
	const folders = [
		systemDir,
		env.OPENCODE_CONFIG_DIR || join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode'),
		...checkoutFolders(layout).flatMap((folder) => [folder, join(folder, '.opencode')]),
	];
	const files = folders
		.flatMap((folder) => [join(folder, 'opencode.json'), join(folder, 'opencode.jsonc')])
		.concat(env.OPENCODE_CONFIG || [])
		.map((path) =>
			readSettingsFile(path, config, 'permissions').map(({ action, resource, effect }) => ({
				action,
				effect,
				resource: commandPattern(resource.replace(/^(~|\$HOME)(?=\/)/, () => home)),
				isAbsolute: /^[/~$]/.test(resource),
			})),
		);
	const denies = (action: string, value: string, isOutside = false): boolean =>
		files.some(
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
