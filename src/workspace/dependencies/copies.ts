// Private copies of the user's files, with whatever points into the checkout pointed at the workspace instead.
import { isUtf8 } from 'node:buffer';
import {
	closeSync,
	copyFileSync,
	existsSync,
	mkdirSync,
	openSync,
	readFileSync,
	readlinkSync,
	readSync,
	rmSync,
	statSync,
	symlinkSync,
	utimesSync,
	writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside } from '../../project/project.ts';
import { isFetchedSource } from '../ecosystems/cmake.ts';
import { ecosystemOf } from '../ecosystems/ecosystems.ts';
import type { Repointer } from './repointer.ts';
import type { Supply } from './survey.ts';
import { copyTree, isDirect, removeTree, type Shell, walk } from '../trees.ts';

const largestRewritten = 1 << 22;
// Before any source file, so that the first build makes everything.
const longAgo = new Date(2000, 0);

/** Puts it in the workspace, in place of what is there. Gives the paths outside that its links lead to. */
export async function provide({ kind, from, path }: Supply, repointer: Repointer, shell: Shell): Promise<string[]> {
	const to = join(repointer.tree, path);
	if (!isDirect(to)) return [];
	await removeTree(to);
	mkdirSync(dirname(to), { recursive: true });
	if (kind === 'link') symlinkSync(from, to);
	else if (kind === 'configuration') copyConfiguration(from, to, repointer);
	else {
		await copyTree(from, to, shell);
		if (statSync(to).isDirectory())
			return mend(from, to, repointer, kind === 'copy' ? /^/ : ecosystemOf(to)?.holdsPaths);
		if (kind === 'copy') rewrite(to, repointer);
	}
	return [];
}

function mend(from: string, to: string, repointer: Repointer, holdsPaths: RegExp | undefined): string[] {
	const targets: string[] = [];
	for (const [file, entry] of walk(to)) {
		const inside = file.slice(to.length);
		if (entry.isSymbolicLink()) targets.push(relink(from + inside, file, repointer));
		else if (entry.isFile() && holdsPaths?.test(inside)) rewrite(file, repointer);
	}
	return targets.filter((target) => !isInside(dirname(repointer.tree), target));
}

/** A CMake folder without what was compiled in it, which is the user's code. */
function copyConfiguration(from: string, to: string, repointer: Repointer): void {
	for (const [source, entry] of walk(from)) {
		const inside = source.slice(from.length);
		const file = to + inside;
		mkdirSync(dirname(file), { recursive: true });
		if (entry.isSymbolicLink()) relink(source, file, repointer);
		if (!entry.isFile() || !(isText(source) || isFetchedSource(inside))) continue;
		copyFileSync(source, file);
		rewrite(file, repointer);
		utimesSync(file, longAgo, longAgo);
	}
}

/** Gives where it leads. */
function relink(original: string, link: string, repointer: Repointer): string {
	const target = readlinkSync(original);
	const wanted = repointer.path(resolve(dirname(original), target));
	const isRight = resolve(dirname(link), target) === wanted;
	if (isRight && existsSync(link)) return wanted;
	rmSync(link, { force: true });
	symlinkSync(isRight ? target : wanted, link);
	return wanted;
}

export function rewrite(file: string, repointer: Repointer): void {
	const { size, mode } = statSync(file);
	if (size > largestRewritten || !isText(file)) return;
	const bytes = readFileSync(file);
	const text = bytes.toString();
	const changed = repointer.text(
		file.endsWith('.pth') ? text.replace(/^\/.*/gm, (line) => repointer.path(line)) : text,
	);
	if (changed === text || !isUtf8(bytes)) return;
	// It may be read-only.
	rmSync(file);
	writeFileSync(file, changed, { mode });
}

function isText(file: string): boolean {
	const [descriptor, start] = [openSync(file, 'r'), Buffer.alloc(8000)];
	try {
		return !start.subarray(0, readSync(descriptor, start)).includes(0);
	} finally {
		closeSync(descriptor);
	}
}
