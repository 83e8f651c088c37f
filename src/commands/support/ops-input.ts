import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { readOps } from '../../plan/ops/read.ts';
import { opsLimits, type PlanOps } from '../../plan/ops/schema.ts';
import { errorCode, FuelError } from '../../system/errors.ts';
import { isTerminal, note } from '../../terminal/output.ts';

/** The batch in a file, or on stdin for `-`. It is read as a stream, so that an endless one is refused too. */
export async function loadOps(file: string, cwd: string): Promise<PlanOps> {
	const name = file === '-' ? 'The input' : file;
	if (file === '-' && isTerminal('stdin')) note('Reading the operations from stdin. End them with Ctrl+D.');
	const source: AsyncIterable<Buffer> = file === '-' ? process.stdin : createReadStream(resolve(cwd, file));
	const chunks: Buffer[] = [];
	let size = 0;
	try {
		for await (const chunk of source) {
			size += chunk.length;
			if (size > opsLimits.bytes) {
				throw new FuelError(
					'invalid_ops',
					`${name} is too large: a batch may have at most ${opsLimits.bytes / 2 ** 20} MB.`,
					{
						hint: 'Split it into several.',
					},
				);
			}
			chunks.push(chunk);
		}
	} catch (error) {
		throw errorCode(error) === 'EISDIR' && error instanceof Error ? Object.assign(error, { path: file }) : error;
	}
	return readOps(Buffer.concat(chunks), name);
}
