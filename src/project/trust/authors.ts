// Tells the values that the user wrote from those that a teammate or a task committed.
import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gitProgram, withoutGitPlace } from '../../system/git.ts';
import { valueAt } from '../../system/values.ts';
import { maxConfigBytes, parseYaml } from '../config/yaml.ts';
import type { Project } from '../project.ts';
import { type Setting, settingsNeedingTrust, settingText } from './settings.ts';

/** Those of `settings` that the user wrote. Where git cannot tell, none. `data` is what the file holds now. */
export function writtenByUser(project: Project, env: NodeJS.ProcessEnv, data: unknown, settings: Setting[]): Setting[] {
	const { gitRoot, configFile, fuelDir } = project;
	if (gitRoot === undefined) return settings;
	// The history of a symlink or a submodule does not show the file's text.
	if (realpathSync.native(configFile) !== configFile || existsSync(join(fuelDir, '.git'))) return [];
	try {
		const versions = versionsByOthers(gitRoot, relative(gitRoot, configFile), env, data);
		const theirs = new Set(versions.flatMap(settingsNeedingTrust).map(settingText));
		return settings.filter((setting) => !theirs.has(settingText(setting)));
	} catch {
		return [];
	}
}

// Of every branch, since a value is also uncommitted after `git merge --squash` or `git checkout BRANCH -- FILE`.
function versionsByOthers(cwd: string, path: string, env: NodeJS.ProcessEnv, current: unknown): unknown[] {
	const git = (...args: string[]): Buffer =>
		execFileSync(gitProgram(env), ['--literal-pathspecs', ...args], {
			cwd,
			env: { ...withoutGitPlace(env), GIT_TERMINAL_PROMPT: '0' },
			stdio: 'pipe',
			maxBuffer: maxConfigBytes,
			timeout: 60_000,
		});
	const commits = (...filter: string[]): string[] =>
		git('rev-list', '--exclude=refs/stash', '--all', '--full-history', ...filter, '--', path)
			.toString()
			.split('\n')
			.filter(Boolean);
	const read = (commit: string): unknown =>
		git('ls-tree', commit, '--', path).length > 0
			? parseYaml(git('cat-file', '--filters', `${commit}:${path}`), path).data
			: {};

	const versions = new Map(commits().map((commit) => [commit, read(commit)]));
	// Without trailers, a task's commit looks like the user's.
	const hidesTasks = [current, ...versions.values()].some((data) => valueAt(data, ['commit', 'trailers']) === false);
	if (hidesTasks || git('remote').length > 0) return [...versions.values()];
	return commits('--grep=Fuel-Task: ').map((commit) => versions.get(commit));
}
