import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import * as z from 'zod';
import { decodeText } from '../encoding.ts';
import { errorMessage, FuelError } from '../errors.ts';
import { readIfPresent } from '../files.ts';
import { type Project, projectPath } from '../project.ts';
import { closest } from '../words.ts';
import { type Config, configSchema } from './schema.ts';

type Path = readonly PropertyKey[];

/** The project's configuration with its defaults filled in. The file is optional. */
export function loadConfig(project: Project): Config {
	const bytes = readIfPresent(project.configFile);
	const lineCounter = new LineCounter();
	const text = bytes ? decodeText(bytes).text.replace(/\r\n?/g, '\n') : '';
	const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
	const failure = (offset: number, problem: string, hint = 'Fix the file and try again.'): FuelError =>
		new FuelError(
			'bad_config',
			`${projectPath(project, project.configFile)}:${lineCounter.linePos(offset).line}: ${problem}`,
			{ hint },
		);

	const [syntax] = document.errors;
	if (syntax) throw failure(syntax.pos[0], syntax.message);
	let data: unknown;
	try {
		data = dropEmpty(document.toJS() ?? {});
	} catch (error) {
		throw failure(0, errorMessage(error));
	}
	const result = configSchema.safeParse(data, { reportInput: true });
	if (result.success) return result.data;

	const [issue] = result.error.issues;
	if (issue?.code !== 'unrecognized_keys') {
		const path = issue?.path ?? [];
		throw failure(offsetOf(document, path), `${path.join('.') || 'the file'}: ${describe(issue)}`);
	}
	const key = issue.keys[0] ?? '';
	const valid = validKeys(issue.path);
	const guess = closest(key, valid);
	throw failure(
		offsetOf(document, [...issue.path, key]),
		`unknown key ${[...issue.path, key].join('.')}${guess ? ` (did you mean ${guess}?)` : ''}`,
		valid.length > 0 ? `Valid keys here: ${valid.join(', ')}.` : undefined,
	);
}

function describe(issue: z.core.$ZodIssue | undefined): string {
	if (issue?.code !== 'invalid_value') return issue?.message ?? 'not valid';
	return `expected one of ${issue.values.join(', ')}, got ${JSON.stringify(issue.input) ?? 'nothing'}`;
}

// A key whose lines are all commented out reads as null, and means the default.
function dropEmpty(value: unknown): unknown {
	if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
	const entries = Object.entries(value).filter(([, child]) => child !== null);
	return Object.fromEntries(entries.map(([key, child]) => [key, dropEmpty(child)]));
}

/** Where the deepest part of the path that the file has begins. */
function offsetOf(document: Document, path: Path): number {
	if (path.length === 0) return 0;
	const parent = document.getIn(path.slice(0, -1), true);
	const node = isMap(parent)
		? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
		: document.getIn(path, true);
	return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}

function validKeys(path: Path): string[] {
	const branches = (schema: unknown): z.core.JSONSchema.JSONSchema[] => {
		if (typeof schema !== 'object' || schema === null) return [];
		const node: z.core.JSONSchema.JSONSchema = { ...schema };
		return [node, ...[...(node.anyOf ?? []), ...(node.oneOf ?? [])].flatMap(branches)];
	};
	let nodes = branches(z.toJSONSchema(configSchema, { io: 'input' }));
	for (const key of path) {
		nodes = nodes.flatMap((node) =>
			branches(node.properties?.[String(key)] ?? node.items ?? node.additionalProperties),
		);
	}
	return [...new Set(nodes.flatMap((node) => Object.keys(node.properties ?? {})))];
}
