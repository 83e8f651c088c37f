// What Fuel knows about one language's tools.

/**
 * Folders of `dependencies` are copied, and those of a `build` stay warm. Neither is ever committed.
 * A `companion` is what an install leaves beside them: it is copied too, but some projects commit it.
 */
export type Kind = 'dependencies' | 'companion' | 'build';

export interface Install {
	/** From the top of the checkout. */
	folder: string;
	command: string;
	/** The same without any package's code running, for while it has the registries' tokens. */
	withoutScripts: string;
	/** What then runs that code, if `command` would not. */
	scripts?: string;
	/** It fails on a stale lock file, and the checks fail with it. */
	isStrict?: boolean;
	env?: NodeJS.ProcessEnv;
}

export interface InstallOrder {
	tree: string;
	/** The project's folder in it. */
	prefix: string;
	/** The ecosystem's manifests that the copies don't fit. */
	changed: readonly string[];
	/** The ecosystem's copies. */
	present: readonly string[];
	/** No lock file may change. */
	isFrozen: boolean;
}

export interface Ecosystem {
	/** What an untracked file or folder is to it. */
	detect(path: string): Kind | undefined;
	/** The names of its manifests and lock files. */
	manifests?: RegExp;
	/** The part of a manifest that decides what is installed, if that is not all of it. */
	essence?(name: string, text: string): string;
	/** Where its installer notes what it has put in that folder: files, or folders to list. */
	records?(folder: string): string[];
	/** The files of a copy that may hold the checkout's path, by their path in it. */
	holdsPaths?: RegExp;
	/** A setup command like this takes the place of the copies and the installer. */
	installer?: RegExp;
	installs?(order: InstallOrder): Install[];
	/** The packages in that folder that were installed by copying code of the checkout. */
	snapshots?(folder: string, checkout: string): string[];
}

/** The folder of a path from the top of a checkout, and those around it, up to `.`. */
export function foldersAround(path: string): string[] {
	const folder = path.includes('/') ? path.slice(0, path.lastIndexOf('/')) : '.';
	return folder === '.' ? ['.'] : [folder, ...foldersAround(folder)];
}
