import { closeSync, openSync, readSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { decodeText } from '../../system/encoding.ts';
import { errorCode } from '../../system/errors.ts';
import { realPath } from '../../system/files.ts';
import { isInside, type Project, projectPath } from '../../project/project.ts';
import { importLimits, type SourceFile, importLimitError } from './source.ts';

/** `-` is standard input. `path` is how the file is known again, also in another clone. */
export function openSourceFile(project: Project, reference: string, cwd: string): SourceFile & { path: string } {
	const projectName = basename(project.root);
	if (reference === '-') return { name: 'stdin', path: '-', folder: projectName, text: readText(0) };
	const given = resolve(cwd, reference);
	const descriptor = openSync(given, 'r');
	try {
		const real = realPath(given);
		const path = projectPath(project, real);
		// Where the tools keep their files says nothing of the work.
		const isToolFolder = /^(\..*|tasks|plans|docs|tmp|fd|dev)$/.test(basename(dirname(real)));
		return {
			name: isInside(project.root, real) ? path : basename(given),
			path,
			folder: isToolFolder ? projectName : basename(dirname(real)),
			text: readText(descriptor),
		};
	} catch (error) {
		throw errorCode(error) === 'EISDIR' && error instanceof Error ? Object.assign(error, { path: given }) : error;
	} finally {
		closeSync(descriptor);
	}
}

// In pieces, as a pipe does not tell its size.
function readText(descriptor: number): string {
	const buffer = Buffer.allocUnsafe(1 << 16);
	const chunks: Buffer[] = [];
	for (let size = 0; size <= importLimits.bytes; ) {
		try {
			const length = readSync(descriptor, buffer);
			if (length === 0) return decodeText(Buffer.concat(chunks));
			chunks.push(Buffer.from(buffer.subarray(0, length)));
			size += length;
		} catch (error) {
			if (errorCode(error) !== 'EAGAIN') throw error;
			Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
		}
	}
	throw importLimitError(`${importLimits.bytes / 2 ** 20} MB`);
}
