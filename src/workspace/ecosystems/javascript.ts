// npm, pnpm, Yarn and Bun.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { listFolder, readIfPresent } from '../../system/files.ts';
import { type Ecosystem, foldersAround, type Install } from './ecosystem.ts';

const lockFiles = ['pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb', 'package-lock.json', 'npm-shrinkwrap.json'];
const installedField = /ependencies|^(name|version|bin|workspaces|overrides|resolutions|pnpm|packageManager)$/;
const manifest = z.looseObject({ scripts: z.record(z.string(), z.unknown()).default({}) });

export const javascript: Ecosystem = {
	detect(path) {
		if (basename(path) === 'node_modules') return 'dependencies';
		const isYarns = /\/(\.pnp\.(c?js|loader\.mjs|data\.json)|\.yarn(\/(cache|unplugged|install-state\.gz))?)$/;
		return isYarns.test(path) ? 'companion' : undefined;
	},
	manifests:
		/^(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|.*@.*\.patch|.*\+\d.*\.patch)$/,
	essence(name, text) {
		if (name !== 'package.json') return text;
		try {
			const { scripts, ...fields } = manifest.parse(JSON.parse(text.trim()));
			const hooks = Object.entries(scripts).filter(([script]) => /^((pre|post)?install|prepare)$/.test(script));
			return JSON.stringify([hooks, Object.entries(fields).filter(([field]) => installedField.test(field))]);
		} catch {
			return text;
		}
	},
	records: (folder) =>
		['.package-lock.json', '.modules.yaml', '.pnpm/lock.yaml', '.yarn-integrity', '.yarn-state.yml'].map((name) =>
			join(folder, name),
		),
	holdsPaths: /\/\.bin\/[^/]+$|^\/\.[^/]+$/,
	installer: /\b(npm|pnpm|yarn|bun) (ci|i|install)(?!\S| -g)|(^|&& )yarn( -.*| &&.*)?$/m,
	installs({ tree, changed, present, isFrozen }) {
		const has = (folder: string, name: string): boolean => existsSync(join(tree, folder, name));
		const isInstalled = (folder: string): boolean => present.some((path) => dirname(path) === folder);
		// A member of a monorepo has no lock file, and is installed from the top.
		const topOf = (path: string): string =>
			foldersAround(path).find((folder) => lockFiles.some((name) => has(folder, name))) ??
			foldersAround(path).findLast(isInstalled) ??
			dirname(path);
		const needsPackages = (folder: string): boolean =>
			/ependencies"|"workspaces"/.test(String(readIfPresent(join(tree, folder, 'package.json'))));
		// Plug'n'Play's map holds relative paths to a cache, so no copy of it works.
		const due = [...changed, ...present.filter((path) => path.endsWith('.pnp.cjs'))];
		return [...new Set(due.map(topOf))]
			.filter((folder) => has(folder, 'package.json') && (isInstalled(folder) || needsPackages(folder)))
			.map((folder) => {
				const lock = lockFiles.find((name) => has(folder, name));
				const isStrict = isFrozen && lock !== undefined;
				return { folder, isStrict: isStrict && isInstalled(folder), ...commands(join(tree, folder), lock, isStrict) };
			});
	},
	snapshots: (folder) =>
		listFolder(join(folder, '.pnpm')).flatMap((name) => /^(.+)@file\+(?!\.\.|.*\.tgz)/.exec(name)?.[1] ?? []),
};

function commands(folder: string, lock: string | undefined, isFrozen: boolean): Omit<Install, 'folder'> {
	const both = (command: string, flags: string, scripts?: string): Omit<Install, 'folder'> => ({
		command,
		withoutScripts: `${command} ${flags}`,
		scripts,
	});
	const frozen = isFrozen ? ' --frozen-lockfile' : '';
	if (lock === 'pnpm-lock.yaml') {
		const command = `pnpm install${frozen || ' --no-frozen-lockfile'} --prefer-offline --config.confirmModulesPurge=false`;
		return both(command, '--ignore-scripts --ignore-pnpmfile', 'pnpm rebuild --recursive --pending');
	}
	if (lock === 'yarn.lock') {
		const isClassic = !readIfPresent(join(folder, lock))?.includes('__metadata:');
		// The install that runs the scripts must find the packages, and root's usual cache is outside the home.
		const cached = ' --cache-folder "${XDG_CACHE_HOME:-$HOME/.cache}/yarn"';
		const classic = `yarn install${frozen}`;
		if (isClassic) return both(classic, `--ignore-scripts${cached}`, `${classic} --force --offline${cached}`);
		return both(`yarn install --${isFrozen ? '' : 'no-'}immutable`, '--mode=skip-build');
	}
	if (lock?.startsWith('bun')) return both(`bun install${frozen}`, '--ignore-scripts');
	const flags = '--prefer-offline --no-audit --no-fund';
	// A real `npm ci` would throw the copy away, and fetch and build every package again.
	const check = isFrozen ? `npm ci --dry-run --ignore-scripts ${flags} > /dev/null && ` : '';
	return both(`${check}npm install ${flags}${lock ? '' : ' --no-package-lock'}`, '--ignore-scripts', 'npm rebuild');
}
