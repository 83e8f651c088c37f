import {
	closeSync,
	fchmodSync,
	fsyncSync,
	mkdirSync,
	openSync,
	readdirSync,
	readFileSync,
	realpathSync,
	renameSync,
	rmSync,
	statSync,
	writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode } from './errors.ts';

/** Readers see the old file or the new one, never a part. An existing file keeps its mode, and a link stays a link. */
export function writeFileAtomic(path: string, content: string | Buffer, mode?: number): void {
	const target = realPath(path);
	mkdirSync(dirname(target), { recursive: true });
	const temporary = join(dirname(target), `.${process.pid}-${randomHex()}.tmp`);
	try {
		const descriptor = openSync(temporary, 'wx', mode);
		try {
			const existing = statSync(target, { throwIfNoEntry: false });
			if (existing) fchmodSync(descriptor, existing.mode);
			writeFileSync(descriptor, content);
			fsyncSync(descriptor);
		} finally {
			closeSync(descriptor);
		}
		renameSync(temporary, target);
	} catch (error) {
		rmSync(temporary, { force: true });
		throw error instanceof Error ? Object.assign(error, { path }) : error;
	}
}

/** Puts back what `readIfPresent` gave. */
export function restoreFile(path: string, bytes: Buffer | undefined): void {
	if (sameBytes(readIfPresent(path), bytes)) return;
	if (bytes) writeFileAtomic(path, bytes);
	else rmSync(path);
}

/** Removes what `writeFileAtomic` left in a folder when its process was killed. */
export function removeAbandonedWrites(folder: string): void {
	for (const name of listFolder(folder)) {
		const writer = /^\.(\d+)-[0-9a-f]{6}\.tmp$/.exec(name)?.[1];
		try {
			if (writer) process.kill(Number(writer), 0);
		} catch (error) {
			if (errorCode(error) === 'ESRCH') rmSync(join(folder, name), { force: true });
		}
	}
}

/** Undefined when the file is absent. Any other failure is thrown. */
export function readIfPresent(path: string): Buffer | undefined {
	return unlessAbsent(() => readFileSync(path));
}

export function listFolder(path: string): string[] {
	return unlessAbsent(() => readdirSync(path)) ?? [];
}

/** Resolves links in as much of the path as exists. */
export function realPath(path: string): string {
	return (
		unlessAbsent(() => realpathSync(path)) ??
		(dirname(path) === path ? path : join(realPath(dirname(path)), basename(path)))
	);
}

export function sameBytes(left: Buffer | undefined, right: Buffer | undefined): boolean {
	return left && right ? left.equals(right) : left === right;
}

/** Six hex digits for a name that is checked for collisions. Not for secrets: node:crypto is slow to load. */
export function randomHex(): string {
	return Math.floor(Math.random() * 0x1000000)
		.toString(16)
		.padStart(6, '0');
}

function unlessAbsent<T>(read: () => T): T | undefined {
	try {
		return read();
	} catch (error) {
		if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
		throw error;
	}
}
