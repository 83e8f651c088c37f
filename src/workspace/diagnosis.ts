// Says what a workspace will get, and why a check fails in one.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Config } from '../project/config/schema.ts';
import { isInside } from '../project/project.ts';
import { listSome } from '../system/words.ts';
import { type CommandResult, runCommand, type Site } from './commands.ts';
import { provide } from './dependencies/copies.ts';
import type { Repository } from '../repository/repository.ts';
import { isBuild, isBuiltName, kindOf, type Supply, type Survey } from './dependencies/supplies.ts';
import { cacheNames, copyTree, isPresent, removeTree, sizeOf } from './trees.ts';

const largestTried = 200_000_000;
const neverNeeded = new Set([...cacheNames, '.fuel', '.pytest_cache', '.idea', '.vscode', '.claude']);

/** What it holds beside the commit, as a phrase. */
export function describeSupplies({ supplies }: Survey, { workspace }: Config): string {
	const names = (isWanted: (kind: Supply['kind']) => boolean): string =>
		listSome(
			supplies.filter(({ kind }) => isWanted(kind)).map(({ path, from }) => (path.startsWith('../') ? from : path)),
			6,
		);
	const copies = names((kind) => kind !== 'link' && !isBuild(kind));
	const [configured, links] = [names((kind) => kind === 'cmake'), names((kind) => kind === 'link')];
	const parts = [
		'the committed files',
		copies && `a private copy of ${copies}`,
		configured && `the CMake configuration of ${configured}`,
		links && `a link to ${links}`,
		workspace.setup.length > 0 && `what \`${workspace.setup.join('`, `')}\` makes`,
	].filter(Boolean);
	return parts.length === 1 ? 'the committed files only' : parts.join('; ');
}

/** Tries the command again with the rest of the user's files copied in, since in their checkout it could change them. */
export async function explainBaseFailure(
	site: Site,
	commit: string,
	{ command, output }: CommandResult,
	signal: AbortSignal,
): Promise<{ message: string; hint: string }> {
	const { workspace, supplier } = site;
	const { repository } = workspace;
	const [top, tree] = [repository.git.cwd, workspace.git.cwd];
	const sibling = output
		.split(`${workspace.slot}/`)
		.slice(1)
		.map((rest) => /^[\w.@-]+/.exec(rest)?.[0] ?? '');
	const outside = [
		...sibling,
		...[...`${command} ${output}`.matchAll(/\.\.\/([\w@][\w.@-]*)/g)].map(([, name = '']) => name),
	].find((name) => name && existsSync(join(dirname(top), name)) && !isPresent(join(workspace.slot, name)));
	if (outside !== undefined) {
		const link = `ln -sfn ${JSON.stringify(join(dirname(top), outside))} ${relative(workspace.root, join(workspace.slot, outside))}`;
		return {
			message: `The workspace lacks ../${outside}, which lies beside your checkout.`,
			hint: `Add \`${link}\` to \`workspace.setup\` in .fuel/config.yaml, after the commands that install your dependencies.`,
		};
	}

	await workspace.reset(commit);
	const edited = await repository.git.fields([
		'--no-optional-locks',
		'diff',
		'--name-only',
		'-z',
		'--no-renames',
		'--ignore-submodules',
		commit,
		'--',
		`:!${repository.prefix}.fuel`,
	]);
	const lacking = (await repository.git.untracked()).filter(
		(path) =>
			!neverNeeded.has(basename(path)) &&
			!isPresent(join(tree, path)) &&
			!isInside(join(top, path), tree) &&
			!path.includes('.fuel/'),
	);
	const skipped: string[] = [];
	let passesWithAll = false;
	if (edited.length + lacking.length > 0) {
		site.emit({ type: 'activity', text: `Trying it with the rest of your checkout: ${command}` });
		workspace.enter();
		for (const path of [...edited, ...lacking]) if (!(await copyIn(site, path, signal))) skipped.push(path);
		passesWithAll = (await runCommand(site, command, signal)).passed;
		for (const path of lacking) await removeTree(join(tree, path));
		await workspace.reset(commit);
	}
	if (!passesWithAll) {
		const untried = skipped.length > 0 ? `, as far as a copy of it without ${listSome(skipped, 3)} shows` : '';
		return {
			message: `They fail in your checkout too${untried}.`,
			hint: `A workspace has ${describeSupplies(supplier.survey, site.config)}. Fix the cause.`,
		};
	}
	const isNamed = (path: string): boolean => `${command} ${output}`.includes(basename(path));
	const named = [...lacking, ...edited].filter(isNamed);
	const suspects = named.length > 0 ? named : [...lacking, ...edited];
	return {
		message: `They pass with the rest of your checkout, so the workspace lacks something: ${named.length > 0 || suspects.length === 1 ? '' : 'one of '}${listSome(suspects)}.`,
		hint: await adviceOn(repository, suspects),
	};
}

/** False if it is too large or cannot be read. */
async function copyIn({ workspace, supplier, env }: Site, path: string, signal: AbortSignal): Promise<boolean> {
	const [from, to] = [join(workspace.repository.git.cwd, path), join(workspace.git.cwd, path)];
	try {
		await removeTree(to);
		const kind = kindOf(from);
		if (!isPresent(from) || kind === 'cargo') return true;
		if (kind !== undefined) await provide({ kind, from, path }, supplier.repointer, { env, signal });
		else if (sizeOf(from, largestTried) > largestTried) return false;
		else await copyTree(from, to, { env, signal });
		return true;
	} catch {
		signal.throwIfAborted();
		return false;
	}
}

async function adviceOn({ git, root }: Repository, paths: readonly string[]): Promise<string> {
	const { stdout } = await git.attempt(['check-ignore', '-z', '--stdin'], { input: paths.join('\0') });
	const ignored = paths.filter((path) => stdout.split('\0').includes(path) || kindOf(join(git.cwd, path)));
	const links = ignored
		.filter((path) => !isBuiltName(path))
		.slice(0, 8)
		.map((path) => relative(root, join(git.cwd, path)));
	const others = paths.filter((path) => !ignored.includes(path));
	return [
		others.length > 0 && `Commit ${listSome(others)}.`,
		// A link would give the checks the user's build, and not the task's.
		ignored.some(isBuiltName) &&
			'In .fuel/config.yaml, set `workspace.setup` to the commands that install and build the project.',
		links.length > 0 &&
			`For what no command makes, set \`workspace.link: [${links.join(', ')}]\` in .fuel/config.yaml.`,
	]
		.filter(Boolean)
		.join(' ');
}
