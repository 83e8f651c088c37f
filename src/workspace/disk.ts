// A command that fails for want of space says nothing about the work, and no iteration can mend it.
import { type StatsFs, statfsSync } from 'node:fs';

// A command may have taken back what it wrote, so a disk need not be full to the last block.
const [littleRoom, littleShare] = [64 * 1024 * 1024, 1 / 20];

/** The first of these folders whose disk has next to no room. */
export function findFullDisk(folders: readonly string[]): string | undefined {
	return folders.find((folder) => {
		try {
			return isNearlyFull(statfsSync(folder), process.getuid?.() === 0);
		} catch {
			return false;
		}
	});
}

/** Root may use the reserved blocks. A file system that reports no size is never full. */
export function isNearlyFull({ blocks, bfree, bavail, bsize }: StatsFs, isRoot: boolean): boolean {
	return (isRoot ? bfree : bavail) < Math.min(littleRoom / bsize, blocks * littleShare);
}
