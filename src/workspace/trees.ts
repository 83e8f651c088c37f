// Work on whole folders. `cp` copies them several times faster than Node, and beside it.
import {
	accessSync,
	constants,
	copyFileSync,
	type Dirent,
	lstatSync,
	mkdirSync,
	readdirSync,
	readlinkSync,
	rmSync,
	symlinkSync,
} from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { errorCode } from '../system/errors.ts';
import { realPath } from '../system/files.ts';
import { isGarbled } from '../system/git.ts';
import { runProcess } from '../system/processes.ts';

/** Where a helper program runs. */
export interface Shell {
	env: NodeJS.ProcessEnv;
	signal?: AbortSignal;
	onSpawn?: (pid: number) => void;
}

/** Keeps links and times, and shares the blocks where the disk can. `to` must not exist. */
export async function copyTree(from: string, to: string, shell: Shell): Promise<void> {
	mkdirSync(dirname(to), { recursive: true });
	const options = process.platform === 'darwin' ? ['-cRPp'] : ['-a', '--reflink=auto'];
	const { exitCode } = await runProcess('cp', [...options, from, to], { ...shell, cwd: dirname(to) });
	shell.signal?.throwIfAborted();
	if (exitCode === 0) return;
	// This system's cp lacks the options, or else Node will name the cause.
	await removeTree(to);
	await cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
}

/** Only the files and links that `isWanted`. Paths are bytes here, as a name need not be UTF-8. */
export function copySome(from: Buffer, to: Buffer, isWanted: (path: string) => boolean): void {
	const stats = lstatSync(from, { throwIfNoEntry: false });
	if (stats?.isSymbolicLink()) symlinkSync(readlinkSync(from, 'buffer'), to);
	else if (stats?.isFile()) copyFileSync(from, to);
	if (!stats?.isDirectory()) return;
	mkdirSync(to, { recursive: true });
	for (const name of readdirSync(from, 'buffer')) {
		const inside = (folder: Buffer): Buffer => Buffer.concat([folder, Buffer.from('/'), name]);
		if (isWanted(inside(from).toString())) copySome(inside(from), inside(to), isWanted);
	}
}

export async function removeTree(path: string): Promise<void> {
	const forGood = { recursive: true, force: true, maxRetries: 5 };
	try {
		await rm(path, forGood);
	} catch (error) {
		// Go leaves its modules read-only.
		if (errorCode(error) !== 'EACCES') throw error;
		await runProcess('/bin/chmod', ['-R', 'u+rwX', path], { cwd: dirname(path), env: {} });
		await rm(path, forGood);
	}
}

/** Every file and link below a folder. Links are not followed, and what can't be read or named is passed over. */
export function* walk(folder: string): Generator<[path: string, entry: Dirent]> {
	if (!isReadable(folder)) return;
	for (const entry of readdirSync(folder, { withFileTypes: true })) {
		const path = `${folder}/${entry.name}`;
		if (entry.isDirectory()) yield* walk(path);
		else if (!isGarbled(path)) yield [path, entry];
	}
}

/** In bytes. It stops counting past `limit`. */
export function sizeOf(path: string, limit = Number.POSITIVE_INFINITY): number {
	const stats = lstatSync(path);
	if (!stats.isDirectory()) return stats.size;
	let total = 0;
	for (const [file] of walk(path)) {
		total += lstatSync(file).size;
		if (total > limit) break;
	}
	return total;
}

/** What a container wrote, such as a database's folder, may belong to another user. */
export function isReadable(path: string): boolean {
	try {
		accessSync(path, constants.R_OK);
		return true;
	} catch {
		return false;
	}
}

/** False behind a link, which may lead to the user's own files. */
export function isDirect(path: string): boolean {
	return realPath(dirname(path)) === dirname(path);
}

export function isPresent(path: string): boolean {
	try {
		return Boolean(lstatSync(path));
	} catch {
		return false;
	}
}

/** In place of anything else there: a link could lead to the user's own files. */
export function makeFolder(path: string): void {
	if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(path);
	mkdirSync(path, { recursive: true });
}

export function isLink(path: string): boolean {
	return isPresent(path) && lstatSync(path).isSymbolicLink();
}
