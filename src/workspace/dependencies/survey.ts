// What the user's checkout has beside its commits, and a workspace needs too.
import { existsSync, readlinkSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Config } from '../../project/config/schema.ts';
import { isInside } from '../../project/project.ts';
import type { Repository } from '../../repository/repository.ts';
import { readIfPresent, realPath } from '../../system/files.ts';
import { listSome } from '../../system/words.ts';
import { cmake } from '../ecosystems/cmake.ts';
import { buildsIn, ecosystemOf, installedBy, isManifest, kindOf } from '../ecosystems/ecosystems.ts';
import { findPython, outerVenv } from '../ecosystems/python.ts';
import { listFiles } from '../git/files.ts';
import { poolsFolder } from '../pool.ts';
import { isReadable, walk } from '../trees.ts';

export interface Supply {
	/** Of `workspace.link`, a file or a folder that leads back into the checkout is a `copy`. Any other is a `link`. */
	kind: 'dependencies' | 'configuration' | 'copy' | 'link';
	/** The user's. */
	from: string;
	/** From the top of the workspace. */
	path: string;
}

export interface Survey {
	supplies: Supply[];
	/** The tracked manifests and lock files. */
	manifests: string[];
	usesMise: boolean;
	/** The virtual environment that `python3` is, as a path of `supplies`. */
	activeVenv?: string;
	/** Where a Python that is no virtual environment imports the checkout's code from. */
	sharedPython: string[];
	/** What a workspace holds beside the commit, as a phrase. */
	contents: string;
	/** Ways back into the checkout that Fuel cannot cut. */
	warnings: string[];
}

// A linked folder may hold a data set, so only its start is searched.
const [searchedFiles, largestSearchedFile] = [2000, 1 << 18];

export async function inspectCheckout(
	{ git, root }: Repository,
	{ workspace: { setup, link }, verify }: Config,
	env: NodeJS.ProcessEnv,
): Promise<Survey> {
	const top = git.cwd;
	const [{ tracked, untracked }, python] = await Promise.all([
		listFiles(git, { tracked: true }),
		findPython(top, root, env),
	]);
	const leftToSetup = installedBy(setup);
	const found = untracked
		.filter((path) => isReadable(join(top, path)))
		.flatMap((path) => suppliesAt(top, path))
		.filter(({ path }) => !leftToSetup.some((each) => each.detect(join(top, path))));
	const warnings = checksLeadingBack([...verify, ...setup.filter((each) => /\bln\b/.test(each))], top);
	if (isInside(top, poolsFolder(env)))
		warnings.push(
			'The cache folder is in your checkout, so tools that look upwards find your files. Set XDG_CACHE_HOME.',
		);

	for (const name of link) {
		const path = relative(top, resolve(root, name));
		const from = realPath(join(top, path));
		if (!existsSync(from))
			warnings.push(`workspace.link names ${name}, which is not in this checkout, so it is not linked.`);
		else if (kindOf(join(top, path)) || buildsIn(top, path).length > 0) found.push(...suppliesAt(top, path));
		else {
			const ways = statSync(from).isDirectory() ? waysBack(top, from) : { isMendable: true, others: [] };
			found.push({ kind: ways.isMendable ? 'copy' : 'link', from, path });
			if (isBuiltName(path)) warnings.push(leadsBack(`${name} of workspace.link seems to be built from your sources`));
			const others = ways.others.map((file) => join(path, file));
			if (others.length > 0) warnings.push(leadsBack(`${listSome(others, 3)} of workspace.link names your checkout`));
		}
	}
	// Even beside `setup`, whose `pip install` would otherwise change it.
	const { venv, imported = [] } = python;
	if (venv && !found.some(({ from }) => from === venv))
		found.push({ kind: 'dependencies', from: venv, path: isInside(top, venv) ? relative(top, venv) : outerVenv });
	if (imported.length > 0)
		warnings.push(
			leadsBack('Your Python has this checkout installed and is no virtual environment, which Fuel would copy'),
		);

	const supplies = [...new Map(found.map((each) => [each.path, each])).values()];
	const snapshots = supplies.flatMap(({ from }) => ecosystemOf(from)?.snapshots?.(from, top) ?? []);
	if (snapshots.length > 0)
		warnings.push(
			`${listSome(snapshots, 3)}: installed as a copy of code in your checkout, so the checks miss a task's changes to it. Install it as editable, or as a link.`,
		);
	const activeVenv = supplies.find(({ from }) => from === venv)?.path;
	return {
		supplies,
		manifests: tracked.filter(isManifest),
		usesMise: tracked.some((path) => /(^|\/)\.?mise[./].*toml$/.test(path)),
		activeVenv,
		sharedPython: imported,
		contents: describe(supplies, setup),
		warnings,
	};
}

/** The dependencies or CMake folders at an untracked path. Nothing in Cargo's `target` is needed. */
export function suppliesAt(top: string, path: string): Supply[] {
	const kind = kindOf(join(top, path));
	if (kind && kind !== 'build') return [{ kind: 'dependencies', path, from: realPath(join(top, path)) }];
	return buildsIn(top, path)
		.filter((build) => cmake.detect(join(top, build)))
		.map((build) => ({ kind: 'configuration', path: build, from: realPath(join(top, build)) }));
}

/** A usual name for what is built from the sources. */
export function isBuiltName(path: string): boolean {
	return /^(dist|build|out|lib|gen|_*generated_*|\.(next|nuxt|svelte-kit|astro|react-router))$/.test(basename(path));
}

/** Warnings for the checks that go to the user's checkout by its path. */
export function checksLeadingBack(commands: readonly string[], top: string): string[] {
	return commands.filter((each) => each.includes(top)).map((each) => leadsBack(`\`${each}\` names your checkout`));
}

function leadsBack(fact: string): string {
	return `${fact}, so the checks may look for your files in place of the task's.`;
}

function describe(supplies: readonly Supply[], setup: readonly string[]): string {
	const named = (words: string, ...kinds: Supply['kind'][]): string[] => {
		const some = supplies.filter(({ kind }) => kinds.includes(kind));
		const names = some.map(({ path, from }) => (path === outerVenv ? from : path));
		return names.length > 0 ? [`${words} ${listSome(names, 6)}`] : [];
	};
	const parts = [
		...named('a private copy of', 'dependencies', 'copy'),
		...named('the CMake configuration of', 'configuration'),
		...named('a read-only link to', 'link'),
		...(setup.length > 0 ? [`what \`${setup.join('`, `')}\` makes`] : []),
	];
	return parts.length === 0 ? 'the committed files only' : ['the committed files', ...parts].join('; ');
}

/** Whether a linked folder leads back into the checkout in a way that a copy mends, and the files that no copy would. */
function waysBack(top: string, folder: string): { isMendable: boolean; others: string[] } {
	const ways = { isMendable: false, others: [] as string[] };
	let searched = 0;
	for (const [file, entry] of walk(folder)) {
		if (++searched > searchedFiles) break;
		const target = entry.isSymbolicLink() ? resolve(dirname(file), readlinkSync(file)) : folder;
		const isSmall = entry.isFile() && isReadable(file) && statSync(file).size <= largestSearchedFile;
		const bytes = (isSmall && readIfPresent(file)) || Buffer.alloc(0);
		// Node follows a link before it resolves an import.
		const leads = bytes.includes(top) || (/\.[cm]?[jt]s$/.test(file) && /['"]\.\.\//.test(bytes.toString()));
		if (leads && bytes.includes(0)) ways.others.push(relative(folder, file));
		else if (leads || (isInside(top, target) && !isInside(folder, target))) ways.isMendable = true;
	}
	return ways;
}
