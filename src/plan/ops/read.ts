import { decodeText } from '../../system/encoding.ts';
import { errorMessage, FuelError } from '../../system/errors.ts';
import { type PlanOps, parseOps, quote } from './schema.ts';

const maxDepth = 32;

/** A batch from a file's bytes. `name` is how messages call the file. */
export function readOps(bytes: Buffer, name: string): PlanOps {
	const { text } = decodeText(bytes);
	const refuse = (cause: string, position?: number): FuelError => {
		const line = position === undefined ? '' : ` (line ${text.slice(0, position).split(/\r\n?|\n/).length})`;
		return new FuelError('invalid_ops', `${name} ${cause}${line}.`, {
			hint: 'Give one JSON object, with no comments, code fence or text around it. `fuel plan ops schema` prints the format.',
		});
	};
	if (text.trim() === '') throw refuse('is empty');
	const flaw = findFlaw(text);
	if (flaw?.isTooDeep) throw refuse(flaw.cause, flaw.position);
	let input: unknown;
	try {
		input = JSON.parse(text);
	} catch (error) {
		const [, cause = errorMessage(error), position] =
			/^(.*?)(?: in JSON)? at position (\d+)/.exec(errorMessage(error)) ?? [];
		throw refuse(
			`is not valid JSON: ${cause.replace(/\s+/g, ' ').replace(/ is not valid JSON$/, '')}`,
			position ? Number(position) : undefined,
		);
	}
	if (flaw) throw refuse(flaw.cause, flaw.position);
	return parseOps(input);
}

// JSON.parse keeps only the last of two equal keys, which would drop actions or pick another plan in silence.
function findFlaw(text: string): { cause: string; position: number; isTooDeep?: boolean } | undefined {
	const open: Set<string>[] = [];
	let string = '';
	for (let position = 0; position < text.length; position++) {
		const character = text[position];
		if (character === '"') {
			const start = position;
			for (position++; position < text.length && text[position] !== '"'; position++)
				if (text[position] === '\\') position++;
			string = text.slice(start + 1, position);
		} else if (character === '{' || character === '[') {
			if (open.push(new Set()) > maxDepth)
				return { cause: `nests more than ${maxDepth} deep`, position, isTooDeep: true };
		} else if (character === '}' || character === ']') open.pop();
		else if (character === ':') {
			if (open.at(-1)?.has(string)) return { cause: `gives the key ${quote(string)} twice in one object`, position };
			open.at(-1)?.add(string);
		}
	}
	return undefined;
}
