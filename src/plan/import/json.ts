// JSON with the line of every complaint, which `JSON.parse` and zod do not give.
import * as z from 'zod';
import { errorMessage } from '../../system/errors.ts';
import { limits } from '../model.ts';
import { broken, type SourceFile } from './source.ts';

/** A piece of a file that holds one JSON value. */
export interface JsonPart {
	file: SourceFile;
	text: string;
	line: number;
	value: unknown;
}

type Path = readonly PropertyKey[];

export const idSchema = z
	.union([z.string().trim().min(1).max(200), z.number()], 'expected an id, as text or a number')
	.transform(String);

/** Models fill these fields, and sometimes with a list of lines. */
export const textSchema = z
	.union([z.string(), z.array(z.string()).transform((lines) => lines.join('\n'))], 'expected text')
	.nullish();

export function parseJson(file: SourceFile, text = file.text, line = 1): JsonPart {
	for (const [path, offset] of walk(text)) {
		if (path.length > limits.nesting)
			throw broken(file, line + linesIn(text, offset), `JSON may nest at most ${limits.nesting} deep`);
	}
	try {
		return { file, text, line, value: JSON.parse(text) };
	} catch (error) {
		const end = validLength(text);
		const cause =
			text.slice(end).trim() === ''
				? 'it ends before it is complete'
				: errorMessage(error).replace(/(, (\.\.\.)?".*| in JSON at .*| at position.*)/s, '');
		throw broken(file, line + linesIn(text, Math.min(end, text.trimEnd().length)), `not valid JSON: ${cause}`);
	}
}

/** Validates a part, or the value that lies at a path in it. */
export function validate<Schema extends z.ZodType>(
	schema: Schema,
	part: JsonPart,
	value: unknown = part.value,
	at: Path = [],
): z.output<Schema> {
	const result = schema.safeParse(value);
	if (result.success) return result.data;
	const [issue] = result.error.issues;
	const path = [...at, ...(issue?.path ?? [])];
	const cause = issue?.message
		.replace(/^Invalid (input|option): /, '')
		.replace('received undefined', 'but it is missing');
	throw broken(part.file, lineOf(part, path), [z.core.toDotPath(path), cause].filter(Boolean).join(': '));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
	return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Where the deepest part of the path that exists begins. */
function lineOf({ text, line }: JsonPart, wanted: Path): number {
	let found = 0;
	for (const [path, offset] of walk(text)) {
		if (path.length <= wanted.length && path.every((key, depth) => key === wanted[depth])) found = offset;
	}
	return line + linesIn(text, found);
}

/** Yields the path and offset of each value. The path is one array that keeps changing. */
function* walk(text: string): Generator<[(string | number)[], number]> {
	const path: (string | number)[] = [];
	let expects: 'key' | 'value' | 'separator' = 'value';
	for (let offset = 0; offset < text.length; offset++) {
		const character = text.charAt(offset);
		if (character <= ' ') continue;
		if (expects === 'value' && character !== ']') yield [path, offset];
		const last = path.at(-1);
		if (character === '"') {
			const start = offset + 1;
			for (offset = start; offset < text.length && text[offset] !== '"'; offset++) if (text[offset] === '\\') offset++;
			if (expects === 'key') path.splice(-1, 1, text.slice(start, offset));
		} else if (character === '{' || character === '[') path.push(character === '{' ? '' : 0);
		else if (character === '}' || character === ']') path.pop();
		else if (character === ',' && typeof last === 'number') path.splice(-1, 1, last + 1);
		if (character === '{' || (character === ',' && typeof last === 'string')) expects = 'key';
		else expects = '[,:'.includes(character) ? 'value' : 'separator';
	}
}

// V8 leaves the position out of some messages. A start that is right so far fails only at its very end.
function validLength(text: string): number {
	const isRightSoFar = (length: number): boolean => {
		try {
			JSON.parse(text.slice(0, length));
			return true;
		} catch (error) {
			const message = errorMessage(error);
			return (
				message.startsWith('Unexpected end') || Number(/at position (\d+)(?: \(.*\))?$/.exec(message)?.[1]) >= length
			);
		}
	};
	let [low, high] = [0, text.length];
	while (low < high) {
		const middle = Math.ceil((low + high) / 2);
		if (isRightSoFar(middle)) low = middle;
		else high = middle - 1;
	}
	return low;
}

function linesIn(text: string, end: number): number {
	return text.slice(0, end).split('\n').length - 1;
}
