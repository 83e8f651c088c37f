// JSON with the line of every complaint, which `JSON.parse` and zod do not give.
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import * as z from 'zod';
import { findJsonFlaw } from '../json.ts';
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
	const flaw = findJsonFlaw(text, limits.nesting);
	if (!flaw || flaw.kind === 'repeated-key') return { file, text, line, value: JSON.parse(text) };
	const cause =
		flaw.kind === 'invalid' ? `not valid JSON: ${flaw.cause}` : `JSON may nest at most ${limits.nesting} deep`;
	throw broken(file, line + linesIn(text, flaw.offset), cause);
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

/** Where the deepest part of the path that exists begins. */
function lineOf({ text, line }: JsonPart, wanted: Path): number {
	let node = parseTree(text);
	for (const key of wanted) {
		const child = node && typeof key !== 'symbol' && findNodeAtLocation(node, [key]);
		if (!child) break;
		node = child;
	}
	return line + linesIn(text, node?.offset ?? 0);
}

function linesIn(text: string, end: number): number {
	return text.slice(0, end).split('\n').length - 1;
}
