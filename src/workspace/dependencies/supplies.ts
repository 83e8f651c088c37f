// What the user's checkout has beside its commits, and a workspace needs too.
import { existsSync, readlinkSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import type { Config } from '../../project/config/schema.ts';
import { isInside } from '../../project/project.ts';
import { listFolder, readIfPresent, realPath } from '../../system/files.ts';
import { findProgram, runProcess } from '../../system/processes.ts';
import { listSome } from '../../system/words.ts';
import { poolsFolder } from '../pool.ts';
import type { Repository } from '../../repository/repository.ts';
import { isReadable, walk } from '../trees.ts';

/** `installed` is what an install leaves outside those folders, and `folder` is a linked one that leads back. */
export type Kind = 'node_modules' | 'venv' | 'installed' | 'cmake' | 'cargo' | 'folder';

export interface Supply {
	kind: Kind | 'link';
	/** The user's. */
	from: string;
	/** From the top of the workspace. */
	path: string;
}

export interface Survey {
	supplies: Supply[];
	/** The virtual environment that `python3` is, as a path of `supplies`. */
	activeVenv?: string;
	/** Where a Python that is no virtual environment imports the checkout's code from. */
	sharedPython?: string[];
	/** Ways back into the checkout that Fuel cannot cut. */
	warnings: string[];
}

const installedFiles =
	/(^|\/)(\.pnp\.(c?js|loader\.mjs|data\.json)|\.yarn(\/(cache|unplugged|install-state\.gz))?|[^/]+\.egg-info|_version\.py)$/;
const pythonManifest = /^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile)$/;
const pythonProbe =
	'import json,site,sys;print(json.dumps([sys.prefix,site.getsitepackages()+[site.getusersitepackages()]]))';
// A linked folder may hold a data set, so only its start is searched.
const [mostSearchedFiles, largestSearchedFile] = [2000, 1 << 18];

/** What a folder is, if it holds dependencies or a build. Such a folder is never committed. */
export function kindOf(folder: string): Kind | undefined {
	const has = (name: string): boolean => existsSync(join(folder, name));
	const name = basename(folder);
	if (name === 'node_modules') return name;
	// `venv` is also a name for source code.
	if (name === '.venv' || (has('pyvenv.cfg') && (name === 'venv' || has('bin/python')))) return 'venv';
	if (has('CMakeCache.txt') && !has('CMakeLists.txt')) return 'cmake';
	if (has('.rustc_info.json') || has('debug/.cargo-lock')) return 'cargo';
	return name.endsWith('.egg-info') ? 'installed' : undefined;
}

export function isBuild(kind: Supply['kind'] | undefined): boolean {
	return kind === 'cmake' || kind === 'cargo';
}

/** A usual name for what is built from the sources. */
export function isBuiltName(path: string): boolean {
	return /^(dist|build|out|lib|\.next|generated)$/.test(basename(path));
}

export function isLinked(kind: Supply['kind']): boolean {
	return kind === 'link' || kind === 'folder';
}

/** The build folders at or just below an untracked path. Presets put them as deep as `out/build/debug`. */
export function buildsIn(top: string, path: string, depth = 2): string[] {
	const folder = join(top, path);
	if (!isReadable(folder) || (depth < 2 && realPath(folder) !== folder)) return [];
	const kind = kindOf(folder);
	if (kind !== undefined || depth === 0) return isBuild(kind) ? [path] : [];
	const names = listFolder(folder);
	return names.length > 50 || names.includes('.git')
		? []
		: names.flatMap((name) => buildsIn(top, `${path}/${name}`, depth - 1));
}

export async function surveyCheckout(
	repository: Repository,
	{ workspace, verify }: Config,
	env: NodeJS.ProcessEnv,
): Promise<Survey> {
	const top = repository.git.cwd;
	const supply = (kind: Supply['kind'], path: string): Supply => ({ kind, path, from: realPath(join(top, path)) });
	const [untracked, python] = await Promise.all([repository.git.untracked(), findPython(repository, env)]);
	const warnings = isInside(top, poolsFolder(env))
		? ['The cache folder lies in your checkout, so a tool that looks upwards can find your files. Set XDG_CACHE_HOME.']
		: [];
	const own = (path: string): Supply[] => {
		const kind = kindOf(join(top, path)) ?? (isInstalled(top, path) ? 'installed' : undefined);
		if (kind !== undefined && !isBuild(kind)) return [supply(kind, path)];
		return buildsIn(top, path).map((build) => supply(kindOf(join(top, build)) ?? 'cmake', build));
	};
	const found = workspace.setup.length > 0 ? [] : untracked.filter((path) => isReadable(join(top, path))).flatMap(own);
	for (const name of workspace.link) {
		const path = relative(top, resolve(repository.root, name));
		if (!existsSync(join(top, path))) {
			warnings.push(`workspace.link names ${name}, which is not in this checkout, so it is not linked.`);
			continue;
		}
		const known = own(path);
		const ways = known.length > 0 ? { mendable: [], others: [] } : waysBack(top, path);
		found.push(...(known.length > 0 ? known : [supply(ways.mendable.length > 0 ? 'folder' : 'link', path)]));
		if (known.length === 0 && isBuiltName(path))
			warnings.push(cannotCut(`${name} of workspace.link seems to be built from your sources`));
		if (ways.others.length > 0)
			warnings.push(cannotCut(`${listSome(ways.others, 3)} of workspace.link names your checkout`));
	}
	// Even beside `setup`, whose `pip install` would otherwise change it.
	const { venv, sites = [] } = python;
	const active = venv === undefined ? undefined : (found.find(({ from }) => from === venv) ?? venvSupply(top, venv));
	const supplies = [...new Map([...found, ...(active ? [active] : [])].map((each) => [each.path, each])).values()];
	const sharedPython = venv === undefined ? sites.flatMap((site) => editableFolders(site, top)) : [];
	if (sharedPython.length > 0)
		warnings.push(
			cannotCut('Your Python has this checkout installed and is no virtual environment, which Fuel would copy'),
		);
	warnings.push(...checksLeadingBack([...verify, ...workspace.setup.filter((each) => /\bln\b/.test(each))], top));
	const frozen = supplies.flatMap((each) => frozenPackages(each, top));
	if (frozen.length > 0)
		warnings.push(
			`${listSome(frozen, 3)}: installed as a copy of code in your checkout, so the checks miss a task's changes to it. Install it as editable, or as a link.`,
		);
	return { supplies, activeVenv: active?.path, sharedPython, warnings };
}

/** Warnings for the checks that go to the user's checkout by its path. */
export function checksLeadingBack(commands: readonly string[], top: string): string[] {
	return commands.filter((each) => each.includes(top)).map((each) => cannotCut(`\`${each}\` names your checkout`));
}

function cannotCut(fact: string): string {
	return `${fact}, so the checks may load your files in place of the task's.`;
}

function venvSupply(top: string, from: string): Supply {
	return { kind: 'venv', from, path: isInside(top, from) ? relative(top, from) : '../venv' };
}

function isInstalled(top: string, path: string): boolean {
	const isVendored = ['autoload.php', 'modules.txt', 'bundle'].some((name) => existsSync(join(top, path, name)));
	return installedFiles.test(path) || (basename(path) === 'vendor' && isVendored);
}

/** The Python that a check would start: a virtual environment, or else where it finds its packages. */
async function findPython(
	{ git, root }: Repository,
	env: NodeJS.ProcessEnv,
): Promise<{ venv?: string; sites?: string[] }> {
	const isPythonProject = [root, git.cwd].flatMap(listFolder).some((name) => pythonManifest.test(name));
	const active = env.VIRTUAL_ENV && existsSync(join(env.VIRTUAL_ENV, 'pyvenv.cfg')) && realPath(env.VIRTUAL_ENV);
	if (active) {
		const isOfProject =
			isInside(git.cwd, active) || sitesOf(active).some((site) => editableFolders(site, git.cwd).length > 0);
		return isPythonProject || isOfProject ? { venv: active } : {};
	}
	const program = isPythonProject ? findProgram('python3', env) : undefined;
	if (program === undefined) return {};
	const { stdout, exitCode } = await runProcess(program, ['-I', '-c', pythonProbe], {
		cwd: root,
		env,
		timeoutMs: 20_000,
	});
	if (exitCode !== 0) return {};
	const [prefix, sites] = z
		.tuple([z.string(), z.array(z.string())])
		.parse(JSON.parse(stdout.trim().split('\n').at(-1) ?? ''));
	return existsSync(join(prefix, 'pyvenv.cfg')) ? { venv: realPath(prefix) } : { sites };
}

export function sitesOf(venv: string): string[] {
	return listFolder(join(venv, 'lib')).map((python) => join(venv, 'lib', python, 'site-packages'));
}

/** The folders of the checkout that editable installs put on Python's path. A finder names the packages in them. */
function editableFolders(site: string, top: string): string[] {
	return listFolder(site)
		.filter((name) => /\.pth$|^__editable__.*\.py$/.test(name))
		.flatMap((name) => {
			const text = readIfPresent(join(site, name))?.toString() ?? '';
			const paths = name.endsWith('.pth')
				? text.split(/\r?\n/)
				: [...text.matchAll(/'(\/[^']+)'/g)].map(([, path = '']) => dirname(path));
			return paths.filter((path) => path.startsWith('/')).map(realPath);
		})
		.filter((path) => isInside(top, path));
}

/** Packages that were installed from a folder of the checkout by copying it. */
function frozenPackages({ kind, from }: Supply, top: string): string[] {
	if (kind === 'node_modules')
		return listFolder(join(from, '.pnpm')).flatMap((name) => /^(.+)@file\+(?!\.\.|.*\.tgz)/.exec(name)?.[1] ?? []);
	return (kind === 'venv' ? sitesOf(from) : []).flatMap((site) =>
		listFolder(site).filter((name) => {
			const origin = name.endsWith('.dist-info')
				? (readIfPresent(join(site, name, 'direct_url.json'))?.toString() ?? '')
				: '';
			return (
				origin.includes(`file://${encodeURI(top)}`) && origin.includes('dir_info') && !/"editable": ?true/.test(origin)
			);
		}),
	);
}

/** The files of a linked path that lead back into the checkout: those that a copy would mend, and the others. */
function waysBack(top: string, path: string): { mendable: string[]; others: string[] } {
	const linked = realPath(join(top, path));
	const read = (file: string): Buffer =>
		(isReadable(file) && statSync(file).size <= largestSearchedFile && readIfPresent(file)) || Buffer.alloc(0);
	if (!statSync(linked).isDirectory()) return { mendable: [], others: read(linked).includes(top) ? [path] : [] };
	const ways = { mendable: [] as string[], others: [] as string[] };
	let searched = 0;
	for (const [file, entry] of walk(linked)) {
		if (++searched > mostSearchedFiles) break;
		const target = entry.isSymbolicLink() ? resolve(dirname(file), readlinkSync(file)) : linked;
		const bytes = entry.isFile() ? read(file) : Buffer.alloc(0);
		// Node follows a link before it resolves an import.
		const importsUpwards = /\.[cm]?[jt]s$/.test(file) && /['"]\.\.\//.test(bytes.toString());
		const name = join(path, relative(linked, file));
		if (isInside(top, target) && !isInside(linked, target)) ways.mendable.push(name);
		else if (importsUpwards || bytes.includes(top)) ways[bytes.includes(0) ? 'others' : 'mendable'].push(name);
	}
	return ways;
}
