// Gives a workspace the dependencies and settings that git does not hold.
import { existsSync, lstatSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { FuelError } from '../../system/errors.ts';
import { type CommandResult, describeFailure, runCommand, type Site } from './commands.ts';

const manifest =
	/(^|\/)(package\.json|[^/]*[.-]lock(\.json|\.yaml|b)?|requirements[^/]*\.txt|pyproject\.toml|Pipfile|go\.(mod|sum)|Cargo\.toml|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|\.gitmodules)$/;

export async function furnish(site: Site, commit: string, signal: AbortSignal): Promise<void> {
	makeLinks(site, site.config.workspace.link);
	const failure = await setUp(site, commit, signal);
	if (!failure) return;
	throw new FuelError('setup_failed', `The workspace could not be set up: ${describeFailure(failure)}`, {
		hint: 'Fix `workspace.setup` in .fuel/config.yaml. It runs on committed files only.',
	});
}

/** Runs the setup commands again if the task, or work that landed meanwhile, changed the dependencies. */
export async function refreshSetup(
	site: Site,
	commit: string,
	signal: AbortSignal,
): Promise<CommandResult | undefined> {
	if (site.config.workspace.setup.length === 0 || commit === site.workspace.setUpFor) return undefined;
	if (site.workspace.setUpFor === undefined) return setUp(site, commit, signal);
	const changed = await site.workspace.git.fields([
		'diff-tree',
		'-r',
		'-z',
		'--name-only',
		site.workspace.setUpFor,
		commit,
	]);
	return changed.some((path) => manifest.test(path)) ? setUp(site, commit, signal) : undefined;
}

/** Gives the command that failed, if one did. */
async function setUp(site: Site, commit: string, signal: AbortSignal): Promise<CommandResult | undefined> {
	const { setup, link } = site.config.workspace;
	// Through a link, `npm ci` would empty the user's own node_modules.
	const installs = setup.length > 0 ? link.filter((path) => basename(path) === 'node_modules') : [];
	for (const path of installs.map((path) => resolve(site.workspace.enter(), path)))
		if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(path);
	site.workspace.setUpFor = undefined;
	for (const command of setup) {
		site.emit({ type: 'activity', text: `Setting up: ${command}` });
		const result = await runCommand(site, command, signal);
		if (result.passed) continue;
		await site.workspace.reset(commit);
		return result;
	}
	makeLinks(site, installs);
	site.workspace.setUpFor = commit;
	if (setup.length + link.length > 0) await site.workspace.keepUntracked();
	await site.workspace.reset(commit);
	return undefined;
}

function makeLinks({ root, workspace }: Site, paths: readonly string[]): void {
	for (const path of paths) {
		const [source, link] = [resolve(root, path), resolve(workspace.enter(), path)];
		if (!existsSync(source) || lstatSync(link, { throwIfNoEntry: false })) continue;
		mkdirSync(dirname(link), { recursive: true });
		symlinkSync(source, link, statSync(source).isDirectory() ? 'junction' : 'file');
	}
}
