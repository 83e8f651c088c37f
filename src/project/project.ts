import { existsSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { FuelError } from '../system/errors.ts';
import { writeFileAtomic } from '../system/files.ts';

export interface Project {
	/** The folder that holds, or will hold, `.fuel` in the checkout that the user is in. */
	root: string;
	/** The top of that checkout; undefined outside git. */
	gitRoot: string | undefined;
	fuelDir: string;
	plansDir: string;
	configFile: string;
	/** The main checkout's `.fuel`, which linked worktrees share. The paths below lie in it. */
	sharedDir: string;
	databaseFile: string;
	runsDir: string;
	journalDir: string;
	conversationsDir: string;
}

/** Set for every process that a run starts. */
export const runVariable = 'FUEL_RUN_ID';

/** In a workspace's git directory, the file that names the user's. */
export const commonDirPointer = 'fuel-commondir';

const workspacePath = /\/\.fuel\/runs\/|\/workspaces\/[\w-]*-[0-9a-f]{8}\/\d+\/((do|check)\/)?tree(\/|$)/;
const ignored = ['fuel.db*', 'runs/', 'journal/', 'conversations/', '*.tmp'];

/** Creates nothing, and starts no git: a repository's configuration can name programs. */
export function findProject(cwd: string): Project {
	if (!isFolder(cwd)) {
		throw new FuelError('no_folder', `There is no folder ${cwd}.`, { hint: 'Check the path given to --cwd.' });
	}
	const start = realpathSync(cwd);
	const root = findUp(start, (folder) => isFolder(join(folder, '.fuel')) || hasGit(folder)) ?? start;
	const gitRoot = findUp(root, hasGit);
	const fuelDir = join(root, '.fuel');
	const sharedDir = gitRoot ? join(mainCheckout(gitRoot), relative(gitRoot, fuelDir)) : fuelDir;
	return {
		root,
		gitRoot,
		fuelDir,
		plansDir: join(fuelDir, 'plans'),
		configFile: join(fuelDir, 'config.yaml'),
		sharedDir,
		databaseFile: join(sharedDir, 'fuel.db'),
		runsDir: join(sharedDir, 'runs'),
		journalDir: join(sharedDir, 'journal'),
		conversationsDir: join(sharedDir, 'conversations'),
	};
}

/** Creates the shared `.fuel`, with the `.gitignore` that keeps local state out of git. */
export function ensureSharedDir(project: Project): void {
	mkdirSync(project.sharedDir, { recursive: true });
	const file = join(project.sharedDir, '.gitignore');
	const present = existsSync(file) ? readFileSync(file, 'utf8') : '';
	const missing = ignored.filter((pattern) => !present.split(/\r?\n/).includes(pattern));
	if (missing.length === 0) return;
	writeFileAtomic(file, `${present}${present === '' || present.endsWith('\n') ? '' : '\n'}${missing.join('\n')}\n`);
}

/** Throws when called by an agent or a check of a run. The folder counts too, as a variable can be unset. */
export function refuseInsideRun(command: string, env: NodeJS.ProcessEnv, ...folders: string[]): void {
	const inWorkspace = folders.some((folder) => workspacePath.test(resolve(folder)));
	if (!env[runVariable] && !inWorkspace) return;
	throw new FuelError('inside_run', `\`fuel ${command}\` changes work, and is refused inside a run.`, {
		hint: 'Only the user approves or closes work. Run it from your own checkout.',
	});
}

export function isInside(folder: string, path: string): boolean {
	const route = relative(folder, path);
	return route !== '..' && !route.startsWith('../');
}

/** A path as it is stored and shown: from the root, or absolute when it lies elsewhere. */
export function projectPath(project: Project, path: string): string {
	return isInside(project.root, path) ? relative(project.root, path) : path;
}

// An empty .git folder, which some sandboxes leave behind, is no repository.
function hasGit(folder: string): boolean {
	const marker = join(folder, '.git');
	return existsSync(isFolder(marker) ? join(marker, 'HEAD') : marker);
}

function isFolder(path: string): boolean {
	return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

function findUp(start: string, matches: (folder: string) => boolean): string | undefined {
	for (let folder = start; ; folder = dirname(folder)) {
		if (matches(folder)) return folder;
		if (dirname(folder) === folder) return undefined;
	}
}

export function gitDirOf(gitRoot: string): string {
	const link = join(gitRoot, '.git');
	return isFolder(link) ? link : resolve(gitRoot, readFileSync(link, 'utf8').replace('gitdir:', '').trim());
}

function mainCheckout(gitRoot: string): string {
	const gitDir = gitDirOf(gitRoot);
	const pointer = ['commondir', commonDirPointer].map((name) => join(gitDir, name)).find(existsSync);
	// A submodule has a .git file too, but no commondir.
	if (pointer === undefined) return gitRoot;
	const commonDir = realpathSync(resolve(gitDir, readFileSync(pointer, 'utf8').trim()));
	// The worktrees of a bare repository have no main checkout, so they share a folder in it.
	return basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
}
