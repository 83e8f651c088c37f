// What a task's command may reach. Everything else in this folder only carries it out.
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Config } from '../../project/config/schema.ts';
import type { Project } from '../../project/project.ts';
import { realPath } from '../../system/files.ts';
import { keeperFile } from '../keeper.ts';
import { type Places, provideCaches } from './caches.ts';
import { type Access, holds, type PathRules, type Rule, settle } from './paths.ts';
import { findRegistries, type Registries, settingsFiles, withoutTokens } from './registries.ts';
import { credentialStores, toolchainPaths } from './toolchains.ts';
import { filterVariables, isRegistryVariable } from './variables.ts';

/** Absolute paths. One that does not exist is left out. */
export interface Grants {
	read?: readonly string[];
	write?: readonly string[];
}

export interface SandboxOptions extends Grants {
	/** The user's, whose checkout and records are hidden but for `read` and `write`. */
	project: Project;
	config: Config;
	/** The user's, with its paths into the checkout pointed at the workspace. */
	env: NodeJS.ProcessEnv;
	/** Where commands start. `write` must hold it. */
	cwd: string;
	/** A folder that outlasts the task, for this workspace's package caches. */
	caches: string;
	/** Becomes FUEL_JOB. */
	job?: number;
	onSpawn?: (pid: number) => void;
}

export interface Policy extends PathRules, Places {
	hosts: string[];
	ports: number[];
	sockets: string[];
	/** Package managers' settings for the home, by their path from it. */
	files: Record<string, string>;
	/** What no setting is offered for. */
	secretPaths: string[];
	deniedPaths: string[];
	variables(more: NodeJS.ProcessEnv): { env: NodeJS.ProcessEnv; withheld: string[] };
}

export interface Extras extends Grants {
	/** From the team's deny rules. */
	denied?: readonly Rule[];
	isInstaller?: boolean;
}

export function placesOf({ root, gitRoot = root }: Project, env: NodeJS.ProcessEnv): Places {
	const home = realPath(env.HOME || homedir());
	const cache = process.platform === 'darwin' ? join(home, 'Library', 'Caches') : join(home, '.cache');
	return { home, cache: realPath(env.XDG_CACHE_HOME || cache), folders: [...new Set([root, gitRoot])] };
}

/** A path of the configuration. */
export function expand(path: string, root: string, home: string): string {
	return resolve(
		root,
		path.replace(/^~(?=$|\/)/, () => home),
	);
}

/** The workspace and what the user added, without the secrets that lie in those. */
export function grantedRules({ project, config, env, read, write }: SandboxOptions): Rule[] {
	const places = placesOf(project, env);
	const configured = (paths: string[]): string[] => paths.map((path) => expand(path, project.root, places.home));
	return [
		...all('secret', secretPaths(project, places)),
		...all('read', read, configured(config.sandbox.read)),
		...all('write', write, configured(config.sandbox.write)),
	];
}

export function policyFor(options: SandboxOptions, extras: Extras = {}): Policy {
	const { project, config, env } = options;
	const places = placesOf(project, env);
	const { home, cache, folders } = places;
	const registries = findRegistries(home, folders, env);
	const settings = extras.isInstaller ? registries.files : withoutTokens(registries.files);
	const caches = provideCaches(options.caches, places, env, settings);

	const checkouts = [...folders, dirname(project.sharedDir)];
	const sockets = config.sandbox.sockets.map((path) => expand(path, project.root, home));
	const isInCheckout = (path: string): boolean =>
		checkouts.some((folder) => holds(folder, path) && !holds(folder, home));
	const paths = settle([
		...all('read', toolchainPaths(home, cache, env, options.write)).filter(({ path }) => !isInCheckout(path)),
		...all('closed', checkouts),
		...all('scratch', ['/tmp', '/var/tmp', env.HOME || home]),
		...caches.rules,
		...all('read', [process.execPath, keeperFile()], extras.read, sockets),
		...grantedRules(options),
		...all('write', extras.write),
		...(extras.denied ?? []),
	]);

	const isAllowed = (name: string): boolean =>
		config.sandbox.env.includes(name) ||
		(extras.isInstaller === true &&
			!/proxy$/i.test(name) &&
			(isRegistryVariable(name) || registries.tokenVariables.includes(name)));
	const keys = keyVariables(config, registries);
	// Each of these files is at its usual place inside.
	const moved = Object.values(settingsFiles).flatMap((name) => (name ? [name, name.toLowerCase()] : []));
	const unset = Object.fromEntries([...moved, 'NETRC', 'TMP', 'TEMP'].map((name) => [name, undefined]));
	return {
		...paths,
		...places,
		hosts: [...registries.hosts, ...config.sandbox.hosts],
		ports: [...new Set([...registries.ports, ...config.sandbox.ports])],
		sockets,
		files: { ...settings, ...caches.files },
		secretPaths: secretPaths(project, places),
		deniedPaths: (extras.denied ?? []).map(({ path }) => path),
		variables: (more) =>
			filterVariables({ ...caches.env, ...more, ...unset }, { isAllowed, keys, blanked: registries.tokenVariables }),
	};
}

/** The variables that are secret whatever their names. */
export function keyVariables({ agents }: Config, { tokenVariables }: Registries): string[] {
	return [...Object.values(agents).flatMap(({ api_key_env }) => api_key_env ?? []), ...tokenVariables];
}

function secretPaths({ sharedDir }: Project, { home, cache, folders }: Places): string[] {
	const own = [sharedDir, join(cache, 'fuel'), join(home, '.local', 'state', 'fuel')];
	return [...credentialStores(home), ...folders.map((folder) => join(folder, '.git')), ...own];
}

function all(access: Access, ...lists: (readonly string[] | undefined)[]): Rule[] {
	return lists.flatMap((paths = []) => paths.map((path) => ({ path, access })));
}
