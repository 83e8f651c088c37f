/** A part of data that has not been validated. Undefined if it has no such part of its own. */
export function valueAt(data: unknown, path: readonly PropertyKey[]): unknown {
	return path.reduce((parent, key) => (Object.hasOwn(Object(parent), key) ? Object(parent)[key] : undefined), data);
}
