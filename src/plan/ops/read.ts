import { decodeText } from '../../system/encoding.ts';
import { FuelError } from '../../system/errors.ts';
import { findJsonFlaw } from '../json.ts';
import { type PlanOps, parseOps, quote } from './schema.ts';

const maxDepth = 32;

/** A batch from a file's bytes. `name` is how messages call the file. */
export function readOps(bytes: Buffer, name: string): PlanOps {
	const text = decodeText(bytes);
	const refuse = (cause: string, position?: number): FuelError => {
		const line = position === undefined ? '' : ` (line ${text.slice(0, position).split(/\r\n?|\n/).length})`;
		return new FuelError('invalid_ops', `${name} ${cause}${line}.`, {
			hint: 'Give one JSON object, with no comments, code fence or text around it. `fuel plan ops schema` prints the format.',
		});
	};
	if (text.trim() === '') throw refuse('is empty');
	const flaw = findJsonFlaw(text, maxDepth);
	if (flaw?.kind === 'too-deep') throw refuse(`nests more than ${maxDepth} deep`, flaw.offset);
	if (flaw?.kind === 'invalid') throw refuse(`is not valid JSON: ${flaw.cause}`, flaw.offset);
	// JSON.parse keeps only the last of two equal keys, which would drop actions or pick another plan in silence.
	if (flaw) throw refuse(`gives the key ${quote(flaw.key)} twice in one object`, flaw.offset);
	return parseOps(JSON.parse(text));
}
