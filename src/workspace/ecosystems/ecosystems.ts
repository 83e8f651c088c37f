import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listFolder, realPath } from '../../system/files.ts';
import { isReadable } from '../trees.ts';
import { cmake } from './cmake.ts';
import type { Ecosystem, Install, InstallOrder, Kind } from './ecosystem.ts';
import { bundler, cargo, composer, go } from './fetched.ts';
import { javascript } from './javascript.ts';
import { python } from './python.ts';

/** A digest of each manifest and lock file, by its path. */
export type Manifests = Record<string, string>;

const ecosystems = [javascript, python, cmake, cargo, go, composer, bundler];
// Of tools that only `setup` runs.
const otherManifests = /[.-]lock(\.json|\.yaml)?$|^(mix\.exs|pubspec\.yaml)$/;
const anyManifest = new RegExp(
	[otherManifests, ...ecosystems.flatMap(({ manifests }) => manifests ?? [])].map(({ source }) => source).join('|'),
);

export function ecosystemOf(path: string): Ecosystem | undefined {
	return ecosystems.find((each) => each.detect(path));
}

export function kindOf(path: string): Kind | undefined {
	return ecosystemOf(path)?.detect(path);
}

/** The build folders at or just below an untracked path. Presets put them as deep as `out/build/debug`. */
export function buildsIn(top: string, path: string, depth = 2): string[] {
	const folder = join(top, path);
	if (!isReadable(folder) || (depth < 2 && realPath(folder) !== folder)) return [];
	const kind = kindOf(folder);
	if (kind !== undefined || depth === 0) return kind === 'build' ? [path] : [];
	const names = listFolder(folder);
	if (names.length > 50 || names.includes('.git')) return [];
	return names.flatMap((name) => buildsIn(top, `${path}/${name}`, depth - 1));
}

/** The ecosystems that these commands install for. */
export function installedBy(commands: readonly string[]): Ecosystem[] {
	return ecosystems.filter(({ installer }) => commands.some((command) => installer?.test(command)));
}

export function isManifest(path: string): boolean {
	return anyManifest.test(path.slice(path.lastIndexOf('/') + 1));
}

export function readManifests(top: string, files: readonly string[]): Manifests {
	const entries = files.filter(isManifest).map((path) => {
		const [name, text] = [basename(path), contentsOf(join(top, path)).replaceAll('\r\n', '\n')];
		return [path, digest(ecosystems.find(({ manifests }) => manifests?.test(name))?.essence?.(name, text) ?? text)];
	});
	return Object.fromEntries(entries);
}

export function differing(left: Manifests, right: Manifests): string[] {
	return Object.keys({ ...left, ...right }).filter((path) => left[path] !== right[path]);
}

/** Changes when an installer adds to these folders or takes from them. No installed file is looked at. */
export function recordOf(folders: readonly string[]): string {
	const records = folders.flatMap((folder) => [folder, ...(ecosystemOf(folder)?.records?.(folder) ?? [])]);
	return digest(records.map(contentsOf).join('\0'));
}

/** What brings the copies up to the manifests. */
export function installsFor(order: InstallOrder, except: readonly Ecosystem[] = []): Install[] {
	return ecosystems
		.filter((each) => !except.includes(each))
		.flatMap((each) => {
			const changed = order.changed.filter((path) => each.manifests?.test(basename(path)));
			const present = order.present.filter((path) => each.detect(join(order.tree, path)));
			return each.installs?.({ ...order, changed, present }) ?? [];
		})
		.filter(({ folder }) => isReadable(join(order.tree, folder)));
}

/** A folder's are its names, without the caches that tools put there as they run. */
function contentsOf(path: string): string {
	if (!isReadable(path)) return 'absent';
	if (statSync(path).isFile()) return readFileSync(path, 'utf8');
	return String(listFolder(path).filter((name) => !/^\.|^__pycache__$/.test(name)));
}

function digest(text: string): string {
	return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
