import { expect, test } from 'vitest';
import { isNearlyFull } from '../../src/workspace/disk.ts';

// The stress suite has the real full disk. A block here is a megabyte.
test.each([
	['a large disk with 20 MB free', { blocks: 100_000, bfree: 20, bavail: 20 }, 'user', true],
	['a large disk with 1% free', { blocks: 100_000, bfree: 1000, bavail: 1000 }, 'user', false],
	['a small disk that is half empty', { blocks: 16, bfree: 8, bavail: 8 }, 'user', false],
	['a small disk with nothing free', { blocks: 16, bfree: 0, bavail: 0 }, 'user', true],
	['a disk with only its reserve', { blocks: 100_000, bfree: 5000, bavail: 0 }, 'user', true],
	['a disk with only its reserve', { blocks: 100_000, bfree: 5000, bavail: 0 }, 'root', false],
	['a file system with no size', { blocks: 0, bfree: 0, bavail: 0 }, 'user', false],
])('%s (%j) is full for %s: %s', (_, stats, who, expected) => {
	expect(isNearlyFull({ ...stats, bsize: 2 ** 20 }, who === 'root')).toBe(expected);
});
