import { expect, test } from 'vitest';
import { isOutOfSpace } from '../../src/workspace/disk.ts';

// The stress suite has the real full disk.
test.each([
	["fatal: cannot update the ref 'refs/heads/main': No space left on device", 0, true],
	['npm error code ENOSPC', 2e7, true],
	['', 4096, true],
	['1 test failed', 2e7, false],
	['ENOSPC: System limit for number of file watchers reached', 5e9, false],
])('a failure that says %j with %d bytes free is for want of space: %s', (output, free, expected) => {
	expect(isOutOfSpace(output, free)).toBe(expected);
});
