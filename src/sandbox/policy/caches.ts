// Package caches that are not the user's. Go and Cargo still find what the user has downloaded.
import { constants, cpSync, existsSync, mkdirSync, statSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isInside } from '../../project/project.ts';
import type { Rule } from './paths.ts';
import { textOf } from './registries.ts';

export interface Places {
	home: string;
	/** The user's cache folder. */
	cache: string;
	/** The project's folder in the user's checkout, and the top of that. */
	folders: string[];
}

const pnpmStore = process.platform === 'darwin' ? 'Library/pnpm/store' : '.local/share/pnpm/store';
// From the home. Each is replaced where it lies, so that no tool has to be told.
const inHome = ['.npm', pnpmStore, '.bun/install/cache', '.m2', '.gradle', '.nuget', '.cargo/registry', '.cargo/git'];
const movesCache =
	/^(npm_config_(cache|store_dir)|(PIP|UV|POETRY|BUN_INSTALL)_CACHE_DIR|YARN_CACHE_FOLDER|GOCACHE|CCACHE_DIR|(CARGO|GRADLE_USER)_HOME)$/i;

export function provideCaches(
	folder: string,
	{ home, cache, folders }: Places,
	env: NodeJS.ProcessEnv,
	settings: Record<string, string>,
): { rules: Rule[]; env: NodeJS.ProcessEnv; files: Record<string, string> } {
	const own = (name: string): string => {
		const path = join(folder, name.replace(/^\./, '').replaceAll('/', '-'));
		mkdirSync(path, { recursive: true });
		return path;
	};
	const modules = env.GOMODCACHE || join(env.GOPATH?.split(delimiter)[0] || join(home, 'go'), 'pkg', 'mod');
	const downloads = join(modules, 'cache', 'download');
	const goProxy = env.GOPROXY || /^GOPROXY=(.+)/m.exec(settings['.config/go/env'] ?? '')?.[1];
	const isMoved = ([name, value = '']: [string, string | undefined]): boolean =>
		movesCache.test(name) || (/^XDG_(CONFIG|DATA|STATE)_HOME$/.test(name) && !isInside(home, value));
	if (!existsSync(join(folder, 'cargo-registry')))
		copyCrates(env.CARGO_HOME || join(home, '.cargo'), folders, (name) => own(`.cargo/${name}`));
	return {
		rules: [
			{ path: cache, access: 'write', source: own('cache') },
			...inHome.map((name): Rule => ({ path: join(home, name), access: 'write', source: own(name) })),
			// Not their folder, where a command could put a link in the place of one.
			...['yarn', 'go'].map((name): Rule => ({ path: own(name), access: 'write' })),
			{ path: downloads, access: 'read' },
		],
		env: {
			...Object.fromEntries(Object.entries(env).filter((entry) => !isMoved(entry))),
			// Plug'n'Play runs from the user's own cache, which stays readable, until the next install.
			YARN_GLOBAL_FOLDER: own('yarn'),
			GOPATH: own('go'),
			GOMODCACHE: join(own('go'), 'pkg', 'mod'),
			...(existsSync(downloads) && {
				GOPROXY: `${pathToFileURL(downloads).href},${goProxy ?? 'https://proxy.golang.org,direct'}`,
			}),
		},
		// The store is on another mount than the workspace, where pnpm would make a second one.
		files: { '.config/pnpm/rc': `store-dir=${join(home, pnpmStore)}\n${settings['.config/pnpm/rc'] ?? ''}` },
	};
}

/** Those that the lock file names. */
function copyCrates(cargoHome: string, folders: string[], own: (name: string) => string): void {
	const lock = folders.map((folder) => textOf(join(folder, 'Cargo.lock'))).join('');
	if (lock === '') return;
	const crates = [...lock.matchAll(/^name = "(.+)"\nversion = "(.+)"/gm)];
	const wanted = new Set(crates.flatMap(([, name = '', version]) => [name.toLowerCase(), `${name}-${version}.crate`]));
	const copy = (top: string, part: string, filter: (path: string) => boolean): void => {
		const from = join(cargoHome, top, part);
		if (existsSync(from))
			cpSync(from, join(own(top), part), { recursive: true, mode: constants.COPYFILE_FICLONE, filter });
	};
	const isWanted = (path: string): boolean =>
		wanted.has(basename(path)) || basename(path) === 'config.json' || statSync(path).isDirectory();
	for (const part of ['index', 'cache']) copy('registry', part, isWanted);
	copy('git', 'db', (path) => lock.includes(`/${/\/git\/db\/([^/]+)-\w+$/.exec(path)?.[1] ?? ''}`));
}
