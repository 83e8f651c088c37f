// Virtual environments, with pip, uv and Poetry.
import { existsSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import * as z from 'zod';
import { isInside } from '../../project/project.ts';
import { listFolder, readIfPresent, realPath } from '../../system/files.ts';
import { findProgram, runProcess } from '../../system/processes.ts';
import { type Ecosystem, foldersAround, type Install } from './ecosystem.ts';

/** Where a workspace has the copy of an active environment that lies outside the checkout. */
export const outerVenv = '../venv';

const manifests = /^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|(uv|poetry|Pipfile)\.lock|Pipfile)$/;
const probe =
	'import json,site,sys;print(json.dumps([sys.prefix,site.getsitepackages()+[site.getusersitepackages()]]))';
const probed = z.tuple([z.string(), z.array(z.string())]);

export const python: Ecosystem = {
	detect(path) {
		const name = basename(path);
		// `venv` is also a name for source code.
		const isVenv = existsSync(join(path, 'pyvenv.cfg')) && (name === 'venv' || existsSync(join(path, 'bin')));
		if (isVenv || name === '.venv' || name.endsWith('.egg-info')) return 'dependencies';
		return name === '_version.py' ? 'companion' : undefined;
	},
	manifests,
	records: sitesOf,
	holdsPaths: /^(\/bin)?\/[^/]+$|\/site-packages\/([^/]+|[^/]+\.dist-info\/direct_url\.json)$/,
	installer: /\b(pip3? install|uv sync|poetry install|pipenv (install|sync))\b/,
	installs({ tree, prefix, changed, present, isFrozen }) {
		const venvs = new Map(
			present
				.filter((path) => existsSync(join(tree, path, 'pyvenv.cfg')))
				.map((path) => [path === outerVenv ? posix.join(prefix, '.') : dirname(path), path]),
		);
		const isWhole = (path: string): boolean => /(^|\/)(uv\.lock|poetry\.lock|requirements\.txt)$/.test(path);
		const topOf = (path: string): string[] => {
			const folder = foldersAround(path).find((each) => venvs.has(each));
			return folder ? [folder] : isWhole(path) ? [dirname(path)] : [];
		};
		return [...new Set(changed.flatMap(topOf))].flatMap((folder) => {
			const venv = join(tree, venvs.get(folder) ?? join(folder, '.venv'));
			const found = commands(join(tree, folder), venv, isFrozen && venvs.has(folder));
			return found ? { folder, env: { VIRTUAL_ENV: venv, UV_PROJECT_ENVIRONMENT: venv }, ...found } : [];
		});
	},
	snapshots: (folder, checkout) =>
		sitesOf(folder).flatMap((site) =>
			listFolder(site).filter((name) => {
				const origin = name.endsWith('.dist-info') ? String(readIfPresent(join(site, name, 'direct_url.json'))) : '';
				const isOfCheckout = origin.includes(`file://${encodeURI(checkout)}`) && origin.includes('dir_info');
				return isOfCheckout && !/"editable": ?true/.test(origin);
			}),
		),
};

function commands(folder: string, venv: string, isStrict: boolean): Omit<Install, 'folder'> | undefined {
	const has = (name: string): boolean => existsSync(join(folder, name));
	if (has('uv.lock')) {
		const command = `uv sync --inexact${isStrict ? ' --locked' : ''}`;
		return { command, withoutScripts: `${command} --no-build --no-install-workspace`, isStrict };
	}
	const make = existsSync(venv) ? '' : 'python3 -m venv "$VIRTUAL_ENV" && ';
	if (has('poetry.lock')) {
		const withoutScripts = `${make}POETRY_INSTALLER_ONLY_BINARY=:all: poetry install --no-root --no-directory`;
		return { command: `${make}poetry install`, withoutScripts, isStrict };
	}
	const isUvs = readIfPresent(join(venv, 'pyvenv.cfg'))?.includes('\nuv = ');
	const pip = `${make}${isUvs ? 'uv pip install' : '"$VIRTUAL_ENV/bin/python" -m pip install --retries 1'}`;
	// Installing a folder runs its build, so with tokens only what it depends on is installed.
	const wheels = (list: string): string => `${pip} --only-binary :all: -r <(${list})`;
	if (has('requirements.txt'))
		return {
			command: `${pip} -r requirements.txt`,
			withoutScripts: wheels(`grep -vE '^ *(-[er]|[./~])|@' requirements.txt`),
		};
	const listed = `python3 -I -c 'import tomllib;print(*tomllib.load(open("pyproject.toml","rb"))["project"]["dependencies"],sep="\\n")' | grep -v @`;
	return has('pyproject.toml') || has('setup.py')
		? { command: `${pip} -e .`, withoutScripts: wheels(listed) }
		: undefined;
}

/** The Python that a check would start: a virtual environment, or else the checkout's folders that it imports from. */
export async function findPython(
	checkout: string,
	root: string,
	env: NodeJS.ProcessEnv,
): Promise<{ venv?: string; imported?: string[] }> {
	const isPythonProject = [root, checkout].flatMap(listFolder).some((name) => manifests.test(name));
	const active = env.VIRTUAL_ENV && existsSync(join(env.VIRTUAL_ENV, 'pyvenv.cfg')) && realPath(env.VIRTUAL_ENV);
	if (active) {
		const isOfProject = isInside(checkout, active) || editableFolders(sitesOf(active), checkout).length > 0;
		return isPythonProject || isOfProject ? { venv: active } : {};
	}
	const program = isPythonProject ? findProgram('python3', env) : undefined;
	if (program === undefined) return {};
	const { stdout, exitCode } = await runProcess(program, ['-I', '-c', probe], { cwd: root, env, timeoutMs: 20_000 });
	if (exitCode !== 0) return {};
	const [prefix, sites] = probed.parse(JSON.parse(stdout.trim().split('\n').at(-1) ?? ''));
	if (existsSync(join(prefix, 'pyvenv.cfg'))) return { venv: realPath(prefix) };
	return { imported: editableFolders(sites, checkout) };
}

/** The folder of the Python that a virtual environment was made from. */
export function interpreterOf(venv: string): string[] {
	const program = join(venv, 'bin', 'python');
	const prefix = dirname(dirname(realPath(program)));
	return prefix !== venv && listFolder(join(prefix, 'lib')).some((name) => name.startsWith('python')) ? [prefix] : [];
}

function sitesOf(venv: string): string[] {
	return listFolder(join(venv, 'lib')).map((version) => join(venv, 'lib', version, 'site-packages'));
}

/** The folders of the checkout that editable installs put on Python's path. A finder names the packages in them. */
function editableFolders(sites: readonly string[], checkout: string): string[] {
	return sites
		.flatMap((site) => listFolder(site).map((name) => join(site, name)))
		.filter((file) => /\.pth$|\/__editable__[^/]*\.py$/.test(file))
		.flatMap((file) => {
			const text = String(readIfPresent(file));
			const named = [...text.matchAll(/'(\/[^']+)'/g)].map(([, path = '']) => dirname(path));
			return (file.endsWith('.pth') ? text.split(/\r?\n/) : named).filter((path) => path.startsWith('/'));
		})
		.map(realPath)
		.filter((path) => isInside(checkout, path));
}
