import { createHash } from 'node:crypto';

/** Like `Math.random`, and the same for the same seed. */
export function seeded(seed) {
	let calls = 0;
	return () => createHash('sha256').update(`${seed} ${calls++}`).digest().readUInt32BE() / 2 ** 32;
}
