// Private copies of the user's dependencies, with whatever points into the checkout pointed at the workspace instead.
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
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isInside } from '../../project/project.ts';
import { realPath } from '../../system/files.ts';
import type { Supply, Survey } from './supplies.ts';
import { copyTree, isDirect, removeTree, type Shell, walk } from '../trees.ts';

/** The files that may hold the path of the checkout, by their path in the copy. */
const holdsPaths: Partial<Record<Supply['kind'], RegExp>> = {
	node_modules: /\/\.bin\/[^/]+$|^\/\.[^/]+$/,
	venv: /^(\/bin)?\/[^/]+$|\/site-packages\/([^/]+|[^/]+\.dist-info\/direct_url\.json)$/,
	folder: /^/,
};
const largestRewritten = 1 << 22;
// Before any source file, so that the first build makes everything.
const longAgo = new Date(2000, 0);

/** Turns the user's paths into a workspace's. */
export class Repointer {
	readonly top: string;
	readonly tree: string;
	private readonly survey: Survey;
	private readonly moves: Map<string, string>;
	private readonly pattern: RegExp;

	constructor(top: string, tree: string, survey: Survey) {
		this.top = top;
		this.tree = tree;
		this.survey = survey;
		const copies = survey.supplies.filter(({ kind, from }) => kind !== 'link' && !isInside(top, from));
		// The workspace's own path stays, in case it lies in the checkout.
		const moves = [
			[tree, tree] as const,
			...copies.map(({ from, path }) => [from, join(tree, path)] as const),
			[top, tree] as const,
		];
		this.moves = new Map(
			moves.flatMap(([from, to]) => [
				[from, to],
				[`file://${encodeURI(from)}`, `file://${encodeURI(to)}`],
			]),
		);
		const escaped = [...this.moves.keys()].map((path) => path.replace(/[^\w/]/g, '\\$&'));
		this.pattern = new RegExp(`(?:${escaped.join('|')})(?![\\w.+-])`, 'g');
	}

	text(text: string): string {
		return text.replace(this.pattern, (path) => this.moves.get(path) ?? path);
	}

	/** The user may reach the checkout through a link. The last part of the path is not followed. */
	path(path: string): string {
		if (!isAbsolute(path)) return path;
		for (const spelling of [path, resolved(dirname(path), basename(path)), resolved(path)]) {
			const move = [...this.moves].find(([from]) => isAbsolute(from) && isInside(from, spelling));
			if (move) return join(move[1], relative(move[0], spelling));
		}
		return path;
	}

	/** A path stays the user's if the workspace has no such thing, as with a key file that git ignores. */
	environment(given: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
		const { supplies, activeVenv, sharedPython = [] } = this.survey;
		const repoint = (path: string): string => {
			const moved = this.path(path);
			return moved !== path && (existsSync(moved) || !existsSync(path)) ? moved : path;
		};
		const env = { ...given };
		for (const [name, value = ''] of Object.entries(given))
			if (!/^(HOME|FUEL_.*|XDG_.*)$/.test(name)) env[name] = value.split(delimiter).map(repoint).join(delimiter);
		const prepend = (name: string, paths: string[]): string => [...paths, env[name]].filter(Boolean).join(delimiter);
		// Cargo takes two checkouts in one target folder for the same, and goes by their times.
		if (env.CARGO_TARGET_DIR && isAbsolute(env.CARGO_TARGET_DIR))
			env.CARGO_TARGET_DIR = join(this.tree, '..', 'target');
		if (supplies.some(({ kind }) => kind === 'venv')) {
			// `uv run` would build the project again, which needs the network, and `uv venv` would refuse the copy.
			env.UV_NO_SYNC ??= '1';
			env.UV_VENV_CLEAR ??= '1';
		}
		if (activeVenv !== undefined && !given.VIRTUAL_ENV)
			env.PATH = prepend('PATH', [join(this.tree, activeVenv, 'bin')]);
		if (sharedPython.length > 0) {
			env.PYTHONPATH = prepend(
				'PYTHONPATH',
				sharedPython.map((path) => this.path(path)),
			);
			// An install would point the user's Python at the workspace.
			env.PIP_REQUIRE_VIRTUALENV = '1';
		}
		return env;
	}
}

/** Puts it in the workspace, in place of what is there. */
export async function provide({ kind, from, path }: Supply, repointer: Repointer, shell: Shell): Promise<void> {
	const to = join(repointer.tree, path);
	if (!isDirect(to)) return;
	await removeTree(to);
	mkdirSync(dirname(to), { recursive: true });
	if (kind === 'link') return symlinkSync(from, to, statSync(from).isDirectory() ? 'junction' : 'file');
	if (kind === 'cmake') return copyConfiguration(from, to, repointer);
	await copyTree(from, to, shell);
	if (!statSync(to).isDirectory()) return;
	for (const [file, entry] of walk(to)) {
		const inside = file.slice(to.length);
		if (entry.isSymbolicLink()) relink(from + inside, file, repointer);
		else if (entry.isFile() && holdsPaths[kind]?.test(inside)) rewrite(file, repointer);
	}
}

/** A CMake folder without what was compiled in it, which is the user's code. Fetched sources stay whole. */
function copyConfiguration(from: string, to: string, repointer: Repointer): void {
	for (const [source, entry] of walk(from)) {
		const inside = source.slice(from.length);
		const file = to + inside;
		mkdirSync(dirname(file), { recursive: true });
		if (entry.isSymbolicLink()) relink(source, file, repointer);
		if (!entry.isFile() || !(isText(source) || /^\/_deps\/[^/]+-src\//.test(inside))) continue;
		copyFileSync(source, file);
		rewrite(file, repointer);
		utimesSync(file, longAgo, longAgo);
	}
}

function relink(original: string, link: string, repointer: Repointer): void {
	const target = readlinkSync(original);
	const wanted = repointer.path(resolve(dirname(original), target));
	if (resolve(dirname(link), target) === wanted && existsSync(link)) return;
	rmSync(link, { force: true });
	symlinkSync(resolve(dirname(link), target) === wanted ? target : wanted, link);
}

function rewrite(file: string, repointer: Repointer): void {
	const { size, mode } = statSync(file);
	if (size > largestRewritten || !isText(file)) return;
	const text = readFileSync(file, 'utf8');
	const changed = repointer.text(
		file.endsWith('.pth') ? text.replace(/^\/.*/gm, (line) => repointer.path(line)) : text,
	);
	if (changed === text) return;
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

// A variable may name anything, such as a folder that cannot be read.
function resolved(folder: string, name = ''): string {
	try {
		return join(realPath(folder), name);
	} catch {
		return join(folder, name);
	}
}
