// A command that fails for want of space says nothing about the work, and no iteration can mend it.
import { statfsSync } from 'node:fs';

const noRoom = 64 * 1024;
// A command may have taken back what it wrote.
const littleRoom = 64 * 1024 * 1024;

/** Throws as a write of Fuel's own would, if the disk of one of these folders explains a failure with this output. */
export function blameFullDisk(output: string, folders: readonly string[]): void {
	const path = folders.find((folder) => isOutOfSpace(output, freeBytes(folder)));
	if (path !== undefined) throw Object.assign(new Error(`No space is left for ${path}`), { code: 'ENOSPC', path });
}

/** The words alone prove nothing: a test may print them, and so does a watcher that is past its limit. */
export function isOutOfSpace(output: string, free: number): boolean {
	return free < (/no space left|ENOSPC/i.test(output) ? littleRoom : noRoom);
}

function freeBytes(folder: string): number {
	try {
		const { blocks, bfree, bavail, bsize } = statfsSync(folder);
		// Some file systems report no size, and root may use the reserve.
		return blocks === 0 ? Number.POSITIVE_INFINITY : (process.getuid?.() === 0 ? bfree : bavail) * bsize;
	} catch {
		return Number.POSITIVE_INFINITY;
	}
}
