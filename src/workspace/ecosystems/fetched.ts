// Cargo, Go, Composer and Bundler. Their packages lie in a cache or in `vendor`, and one command fetches them.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Ecosystem } from './ecosystem.ts';

const holds = (folder: string, ...names: string[]): boolean => names.some((name) => existsSync(join(folder, name)));
const vendor = (mark: string): Pick<Ecosystem, 'detect' | 'records'> => ({
	detect: (path) => (basename(path) === 'vendor' && holds(path, mark) ? 'companion' : undefined),
	records: (folder) => [join(folder, mark)],
});
const foldersOf = (paths: readonly string[]): string[] => [...new Set(paths.map(dirname))];

export const cargo: Ecosystem = {
	detect: (path) => (holds(path, '.rustc_info.json', 'debug/.cargo-lock') ? 'build' : undefined),
	manifests: /^Cargo\.(toml|lock)$/,
	installs: ({ changed }) =>
		foldersOf(changed).map((folder) => ({ folder, command: 'cargo fetch', withoutScripts: 'cargo fetch' })),
};

export const go: Ecosystem = {
	...vendor('modules.txt'),
	manifests: /^go\.(mod|sum)$/,
	installs: ({ changed, present }) =>
		foldersOf(changed).map((folder) => {
			const command = `go mod ${foldersOf(present).includes(folder) ? 'vendor' : 'download'}`;
			return { folder, command, withoutScripts: command };
		}),
};

export const composer: Ecosystem = {
	...vendor('composer/installed.json'),
	manifests: /^composer\.(json|lock)$/,
	installer: /\bcomposer install\b/,
	installs: ({ changed }) =>
		foldersOf(changed).map((folder) => ({
			folder,
			command: 'composer install',
			withoutScripts: 'composer install --no-scripts --no-plugins',
		})),
};

export const bundler: Ecosystem = {
	...vendor('bundle'),
	manifests: /^Gemfile(\.lock)?$/,
	installer: /\bbundle install\b/,
	// A Gemfile is code, so nothing is run with tokens.
	installs: ({ changed }) =>
		foldersOf(changed).map((folder) => ({ folder, command: 'bundle install', withoutScripts: 'true' })),
};
