import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, relative } from 'node:path';
import { isInside } from '../../project/project.ts';
import { realPath } from '../../system/files.ts';
import type { Survey } from './survey.ts';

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
		const copies = survey.supplies.filter(({ kind, from }) => kind === 'dependencies' && !isInside(top, from));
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
			if (move) return join(move[1], relative(move[0], spelling), path.endsWith('/') ? '/' : '');
		}
		return path;
	}

	/** A path stays the user's if the workspace has no such thing, as with a key file that git ignores. */
	environment(given: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
		const { supplies, usesMise, activeVenv, sharedPython } = this.survey;
		const repoint = (path: string): string => {
			const moved = this.path(path);
			return moved !== path && (existsSync(moved) || !existsSync(path)) ? moved : path;
		};
		const env = { ...given };
		// In an address such as `sqlite:////app/dev.db?mode=rw`, only the path changes.
		for (const [name, value = ''] of Object.entries(given))
			if (!/^(HOME|FUEL_.*|XDG_.*)$/.test(name))
				env[name] = value.replace(/(?<=(?:^|[:=\s])\/*)\/[^/:?][^:?]*/g, repoint);
		const prepend = (name: string, paths: string[]): void => {
			env[name] = [...paths, env[name]].filter(Boolean).join(delimiter);
		};
		// Cargo takes two checkouts in one target folder for the same, and goes by their times.
		if (isAbsolute(env.CARGO_TARGET_DIR ?? '')) env.CARGO_TARGET_DIR = join(this.tree, '..', 'target');
		// pnpm 11 takes a copy for out of date, and would install again before each script.
		env.pnpm_config_verify_deps_before_run = 'false';
		// mise trusts a file by its path.
		if (usesMise) prepend('MISE_TRUSTED_CONFIG_PATHS', [this.tree]);
		if (supplies.some(({ from }) => existsSync(join(from, 'pyvenv.cfg')))) {
			// `uv run` would build the project again, which needs the network, and `uv venv` would refuse the copy.
			env.UV_NO_SYNC ??= '1';
			env.UV_VENV_CLEAR ??= '1';
		}
		if (activeVenv !== undefined && !given.VIRTUAL_ENV) prepend('PATH', [join(this.tree, activeVenv, 'bin')]);
		if (sharedPython.length > 0) {
			prepend(
				'PYTHONPATH',
				sharedPython.map((path) => this.path(path)),
			);
			// An install would point the user's Python at the workspace.
			env.PIP_REQUIRE_VIRTUALENV = '1';
		}
		return env;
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
