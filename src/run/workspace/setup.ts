// Gives a run its workspace, with the dependencies and settings that git does not hold.
import { existsSync, lstatSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { FuelError } from '../../system/errors.ts';
import { recordChild } from '../../tracker/runs/locks.ts';
import { type CommandResult, describeFailure, runCommand } from './commands.ts';
import type { Run } from '../run.ts';
import { Workspace } from './workspace.ts';

const manifest =
	/(^|\/)(package\.json|[^/]*[.-]lock(\.json|\.yaml|b)?|requirements[^/]*\.txt|pyproject\.toml|Pipfile|go\.(mod|sum)|Cargo\.toml|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|\.gitmodules)$/;

export async function openWorkspace(run: Run, commit: string): Promise<void> {
	const { repository, signal } = run.session;
	run.workspace = await Workspace.create(repository, run.dir, commit, (pid) => recordChild(run.tracker, pid));
	makeLinks(run, run.session.config.workspace.link);
	const failure = await setUp(run, commit, signal);
	if (!failure) return;
	throw new FuelError('setup_failed', `The workspace could not be set up: ${describeFailure(failure)}`, {
		hint: 'Fix `workspace.setup` in .fuel/config.yaml. It runs on committed files only.',
	});
}

/** Runs the setup commands again if the task, or work that landed meanwhile, changed the dependencies. */
export async function refreshSetup(run: Run, commit: string, signal: AbortSignal): Promise<CommandResult | undefined> {
	if (run.session.config.workspace.setup.length === 0 || commit === run.setUpFor) return undefined;
	if (run.setUpFor === undefined) return setUp(run, commit, signal);
	const changed = await run.workspace.git.fields(['diff-tree', '-r', '-z', '--name-only', run.setUpFor, commit]);
	return changed.some((path) => manifest.test(path)) ? setUp(run, commit, signal) : undefined;
}

/** Gives the command that failed, if one did. */
async function setUp(run: Run, commit: string, signal: AbortSignal): Promise<CommandResult | undefined> {
	const { setup, link } = run.session.config.workspace;
	// Through a link, `npm ci` would empty the user's own node_modules.
	const installs = setup.length > 0 ? link.filter((path) => basename(path) === 'node_modules') : [];
	for (const path of installs.map((path) => resolve(run.workspace.enter(), path)))
		if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(path);
	run.setUpFor = undefined;
	for (const command of setup) {
		run.emit({ type: 'activity', text: `Setting up: ${command}` });
		const result = await runCommand(run, command, signal);
		if (result.passed) continue;
		await run.workspace.reset(commit);
		return result;
	}
	makeLinks(run, installs);
	run.setUpFor = commit;
	if (setup.length + link.length > 0) await run.workspace.keepUntracked();
	await run.workspace.reset(commit);
	return undefined;
}

function makeLinks({ tracker, workspace }: Run, paths: readonly string[]): void {
	for (const path of paths) {
		const [source, link] = [resolve(tracker.project.root, path), resolve(workspace.enter(), path)];
		if (!existsSync(source) || lstatSync(link, { throwIfNoEntry: false })) continue;
		mkdirSync(dirname(link), { recursive: true });
		symlinkSync(source, link, statSync(source).isDirectory() ? 'junction' : 'file');
	}
}
