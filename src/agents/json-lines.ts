export const maxLineBytes = 128 * 1024 * 1024;

/** A stream's lines, in time linear in their length. The last one needs no newline. */
export async function* readLines(stream: AsyncIterable<Buffer>): AsyncGenerator<string> {
	let pieces: Buffer[] = [];
	let size = 0;
	for await (const chunk of stream) {
		let start = 0;
		for (let end = chunk.indexOf(0x0a); end !== -1; end = chunk.indexOf(0x0a, start)) {
			yield Buffer.concat([...pieces, chunk.subarray(start, end)]).toString();
			[pieces, size, start] = [[], 0, end + 1];
		}
		pieces.push(chunk.subarray(start));
		size += chunk.length - start;
		if (size > maxLineBytes) throw new Error(`it wrote a line of more than ${maxLineBytes / 2 ** 20} MB`);
	}
	if (size > 0) yield Buffer.concat(pieces).toString();
}

/** Undefined for a line that is not JSON, such as a wrapper script's greeting. */
export function parseJson(line: string): unknown {
	try {
		return JSON.parse(line);
	} catch {
		return undefined;
	}
}
