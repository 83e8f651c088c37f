// Data that has not been validated.

/** Undefined for text that is not JSON, such as a wrapper script's greeting. */
export function parseJson(text: string): unknown {
	try {
		return JSON.parse(text);
	} catch {
		return undefined;
	}
}

export function isRecord(value: unknown): value is Record<string, unknown> {
	return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined if it has no such part of its own. */
export function valueAt(data: unknown, path: readonly PropertyKey[]): unknown {
	return path.reduce((parent, key) => (Object.hasOwn(Object(parent), key) ? Object(parent)[key] : undefined), data);
}
