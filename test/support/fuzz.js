// What the property tests share. `npm run stress` runs them again with its own seed, and with all their cases or more.
import fc from 'fast-check';

const seed = Number(process.env.FUZZ_SEED ?? 20260302);
const scale = Number(process.env.FUZZ_SCALE ?? 0.25);

export const settings = (numRuns) => ({ seed, numRuns: Math.ceil(numRuns * scale) });

const place = fc.noBias(fc.nat());

/** Good bytes with a few pieces cut, repeated or put in. */
export function damagedBytes(good) {
	const edit = fc.tuple(place, fc.nat(40), fc.oneof(fc.uint8Array({ maxLength: 4 }), place));
	return fc.array(edit, { minLength: 1, maxLength: 4 }).map((edits) =>
		edits.reduce((bytes, [position, cut, piece]) => {
			const at = position % (bytes.length + 1);
			const added = typeof piece === 'number' ? bytes.subarray(piece % (bytes.length + 1)).subarray(0, 60) : piece;
			return Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + cut)]);
		}, Buffer.from(good)),
	);
}

/** A good value in which a few parts are missing, or hold anything else. */
export function damagedJson(good) {
	const paths = pathsIn(good);
	const ownValues = paths.map((path) => path.reduce((value, key) => value[key], good));
	const odd = fc.constantFrom(undefined, null, '', -1, 0.5, 1e308, '__proto__', 'constructor', '\0', '\ud800', [], {});
	const replacement = fc.oneof(odd, fc.jsonValue({ maxDepth: 2 }), fc.noBias(fc.constantFrom(...ownValues)));
	return fc.array(fc.tuple(place, replacement), { minLength: 1, maxLength: 3 }).map((edits) => {
		const copy = structuredClone(good);
		for (const [position, value] of edits) {
			const path = paths[position % paths.length];
			const parent = path.slice(0, -1).reduce((outer, key) => outer?.[key], copy);
			if (typeof parent === 'object' && parent !== null) parent[path.at(-1)] = structuredClone(value);
		}
		return copy;
	});
}

function pathsIn(value) {
	if (typeof value !== 'object' || value === null) return [];
	return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])]);
}
