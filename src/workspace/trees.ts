// Work on whole folders. `cp` and `find` do it several times faster than Node, and beside it.
import { accessSync, constants, type Dirent, lstatSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { errorCode } from '../system/errors.ts';
import { realPath } from '../system/files.ts';
import { runProcess } from '../system/processes.ts';

/** What tools write into dependencies as they run. */
export const cacheNames = ['__pycache__', '.cache', '.vite', '.vite-temp', '.vitest', '.tmp', '.prisma', '.DS_Store'];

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

/** When anything in these folders last changed, if that was after `stamp` was written. Caches don't count. */
export async function lastChange(paths: readonly string[], stamp: string, shell: Shell): Promise<number | undefined> {
	if (paths.length === 0) return undefined;
	const caches = cacheNames.flatMap((name) => ['-o', '-name', name]).slice(1);
	// By both times: a hard link changes only one, and an archive can put the other in the future.
	const args = [...paths, '(', ...caches, ')', '-prune', '-o', '-newer', stamp, '-cnewer', stamp, '-print0'];
	const { stdout } = await runProcess('find', args, {
		env: { ...shell.env, LC_ALL: 'C' },
		signal: shell.signal,
		cwd: dirname(stamp),
		isLeftAlone: true,
	});
	const times = stdout.split('\0').flatMap((path) => {
		const found = path ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
		const gainedCache = (name: string): boolean =>
			(statSync(join(path, name), { throwIfNoEntry: false })?.mtimeMs ?? 0) >= (found?.mtimeMs ?? 0);
		return !found || (found.isDirectory() && cacheNames.some(gainedCache)) ? [] : [found.mtimeMs];
	});
	return times.length > 0 ? times.reduce((latest, time) => Math.max(latest, time)) : undefined;
}

/** Every file and link below a folder. Links are not followed, and what may not be read is passed over. */
export function* walk(folder: string): Generator<[path: string, entry: Dirent]> {
	if (!isReadable(folder)) return;
	for (const entry of readdirSync(folder, { withFileTypes: true })) {
		const path = `${folder}/${entry.name}`;
		if (entry.isDirectory()) yield* walk(path);
		else yield [path, entry];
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
