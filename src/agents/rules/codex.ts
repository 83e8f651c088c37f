// What Codex's own settings deny: paths in its permission profile, and commands in its `.rules` files.
import { join } from 'node:path';
import splitWords from 'string-argv';
import * as z from 'zod';
import { isInside } from '../../project/project.ts';
import { listFolder, readIfPresent } from '../../system/files.ts';
import { runProcess } from '../../system/processes.ts';
import { parseJson } from '../../system/values.ts';
import { lastWords } from '../failures.ts';
import { commandParts, type Denies } from './deny.ts';
import { matcher } from './patterns.ts';
import { checkoutFolders, inCheckout, type Layout, readSettingsFile } from './settings.ts';

const profile = z.object({
	extends: z.string().optional(),
	filesystem: z.record(z.string(), z.union([z.string(), z.number(), z.record(z.string(), z.string())])).default({}),
});
const config = z.object({
	default_permissions: z.string().optional(),
	permissions: z.record(z.string(), profile.catch({ filesystem: {} })).default({}),
	mcp_servers: z.record(z.string(), z.unknown()).default({}),
	model_provider: z.string().optional(),
});
const verdict = z.object({ decision: z.string().default('allow') });

type Config = z.output<typeof config>;

export function codexHome(env: NodeJS.ProcessEnv, home: string): string {
	return env.CODEX_HOME || join(home, '.codex');
}

export function readCodexConfig(folder: string): Config {
	return readSettingsFile(join(folder, 'config.toml'), config, 'settings');
}

/** `program` is Codex, which judges its own rules for commands. */
export function codexDenies(layout: Layout, env: NodeJS.ProcessEnv, program: string): Denies {
	const folders = [
		'/etc/codex',
		codexHome(env, layout.home),
		...checkoutFolders(layout).map((folder) => join(folder, '.codex')),
	];
	const configs = folders.map(readCodexConfig);
	const profiles = configs.map(({ default_permissions: name }) => pathRules(layout, configs, name));
	const files = folders
		.flatMap((folder) => listFolder(join(folder, 'rules')).map((name) => join(folder, 'rules', name)))
		.filter((path) => path.endsWith('.rules') && /forbidden|prompt/.test(String(readIfPresent(path))));
	return {
		deniesPath: (path, use) =>
			profiles.some((rules) => {
				const access = rules.findLast(({ fits }) => fits(path))?.access;
				return access === 'read'
					? use === 'write' && isInside(layout.top, path)
					: ['deny', 'none'].includes(access ?? '');
			}),
		async deniesCommand(command) {
			for (const part of files.length > 0 ? commandParts(command) : []) {
				const args = ['execpolicy', 'check', ...files.flatMap((path) => ['--rules', path]), '--', ...splitWords(part)];
				const { stdout, stderr } = await runProcess(program, args, { cwd: '/', env, timeoutMs: 60_000 });
				const { data } = verdict.safeParse(parseJson(stdout));
				if (!data) throw new Error(`Codex could not read its rules: ${lastWords(stderr)}`);
				// Nobody is there to answer a prompt.
				if (data.decision !== 'allow') return true;
			}
			return false;
		},
	};
}

/** The last one that fits decides: a longer path outranks a shorter, and a pattern both. */
function pathRules(
	layout: Layout,
	configs: Config[],
	name: string | undefined,
): { access: string; fits: (path: string) => boolean }[] {
	const { top, cwd, home } = layout;
	const rank = (pattern: string): number => (/[*?[]/.test(pattern) ? 1e6 : 0) + pattern.length;
	return entriesOf(configs, name)
		.flatMap(([key, value]) => {
			const inner = typeof value === 'object' ? Object.entries(value) : [['.', String(value)] as const];
			return inner.map(([below, access]) => ({
				key,
				access,
				pattern: join(
					key.replace(/^~/, () => home),
					below,
				),
			}));
		})
		.flatMap(({ key, access, pattern }) => {
			if (/^:(workspace|project)_roots$/.test(key)) {
				const below = pattern.slice(key.length + 1);
				return { access, rank: rank(join(cwd, below)), fits: matcher(cwd, below) };
			}
			// The workspace is the task's, also where it or the checkout lies in a folder that is closed.
			if (key.startsWith(':') || isInside(pattern, top) || isInside(pattern, layout.origin)) return [];
			const fits = matcher('/', pattern.slice(1));
			return { access, rank: rank(pattern), fits: (path: string) => fits(path) || fits(inCheckout(layout, path)) };
		})
		.sort((left, right) => left.rank - right.rank);
}

function entriesOf(
	configs: Config[],
	name: string | undefined,
	seen: string[] = [],
): [string, Config['permissions'][string]['filesystem'][string]][] {
	if (name === undefined || seen.includes(name)) return [];
	return configs
		.flatMap(({ permissions }) => permissions[name] ?? [])
		.flatMap((found) => [...entriesOf(configs, found.extends, [...seen, name]), ...Object.entries(found.filesystem)]);
}
