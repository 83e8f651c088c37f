// Without `workspace.setup`: the commands that bring copied dependencies up to a commit's manifests.
import { existsSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { kindOf } from './supplies.ts';

interface Ecosystem {
	manifests: RegExp;
	/** The first whose file is there. */
	commands: [file: string, command: string][];
}

const javascript: Ecosystem = {
	manifests: /^(package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-.*|yarn\.lock|bun\.lockb?)$/,
	commands: [
		['pnpm-lock.yaml', 'pnpm install --no-frozen-lockfile --prefer-offline --config.confirmModulesPurge=false'],
		['yarn.lock', 'yarn install'],
		['bun.lock', 'bun install'],
		['bun.lockb', 'bun install'],
		['package.json', 'npm install --prefer-offline --no-audit --no-fund'],
	],
};
const pip = '"$VIRTUAL_ENV/bin/python" -m pip install --retries 1';
const python: Ecosystem = {
	manifests: /^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|uv\.lock|poetry\.lock)$/,
	commands: [
		['uv.lock', 'uv sync --inexact'],
		['poetry.lock', 'poetry install'],
		['requirements.txt', `${pip} -r requirements.txt`],
		['pyproject.toml', `${pip} -e .`],
		['setup.py', `${pip} -e .`],
	],
};

export interface Install {
	/** From the top of the workspace. */
	folder: string;
	command: string;
	env: NodeJS.ProcessEnv;
}

/** `changed` are the manifests that differ from those that `dependencies` fit. Undefined stands for all. */
export function installsFor(
	tree: string,
	prefix: string,
	dependencies: readonly string[],
	changed: readonly string[] | undefined,
): Install[] {
	const has = (folder: string, file: string): boolean => existsSync(join(tree, folder, file));
	const install = (folder: string, { manifests, commands }: Ecosystem, env = {}): Install[] => {
		const isDue = changed?.some((path) => manifests.test(basename(path)) && isBelow(folder, path)) ?? true;
		const command = commands.find(([file]) => has(folder, file))?.[1];
		return isDue && command ? [{ folder, command, env }] : [];
	};
	const packages = [
		...new Set(dependencies.filter((path) => /(^|\/)(node_modules|\.pnp\.cjs)$/.test(path)).map(dirname)),
	];
	// A member of a monorepo has no lock file, and is installed from the top.
	const isMember = (folder: string): boolean =>
		!['package-lock.json', 'pnpm-lock.yaml', 'yarn.lock'].some((lock) => has(folder, lock)) &&
		packages.some((outer) => outer !== folder && isBelow(outer, folder));
	const venvs = dependencies.filter((path) => kindOf(join(tree, path)) === 'venv');
	return [
		...packages.filter((folder) => !isMember(folder)).flatMap((folder) => install(folder, javascript)),
		...venvs.flatMap((path) =>
			install(path.startsWith('../') ? posix.join(prefix, '.') : dirname(path), python, {
				VIRTUAL_ENV: join(tree, path),
			}),
		),
	];
}

function isBelow(folder: string, path: string): boolean {
	return folder === '.' || path.startsWith(`${folder}/`);
}
