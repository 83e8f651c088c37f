import { type Document, LineCounter, parseDocument } from 'yaml';
import { decodeText } from '../../system/encoding.ts';
import { errorMessage, FuelError } from '../../system/errors.ts';

export const maxConfigBytes = 2 ** 20;

export interface Yaml {
	document: Document;
	data: unknown;
	/** An error that names the line at that offset. */
	failure: (offset: number, problem: string, hint?: string) => FuelError;
}

export function parseYaml(bytes: Buffer | undefined, name: string): Yaml {
	const lineCounter = new LineCounter();
	const text = bytes ? decodeText(bytes).replace(/\r\n?/g, '\n') : '';
	const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
	const failure: Yaml['failure'] = (offset, problem, hint = 'Fix the file and try again.') =>
		new FuelError('bad_config', `${name}:${lineCounter.linePos(offset).line}: ${problem}`, { hint });

	const [syntax] = document.errors;
	if (syntax) throw failure(syntax.pos[0], syntax.message);
	try {
		return { document, data: dropEmpty(document.toJS() ?? {}), failure };
	} catch (error) {
		throw failure(0, errorMessage(error));
	}
}

// A key whose lines are all commented out reads as null, and means the default.
function dropEmpty(value: unknown): unknown {
	if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
	const entries = Object.entries(value).filter(([, child]) => child !== null);
	return Object.fromEntries(entries.map(([key, child]) => [key, dropEmpty(child)]));
}
