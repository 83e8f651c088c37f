// The settings that give a workspace what it lacks.
import { statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { stringify } from 'yaml';
import type { Addition } from '../../project/config/additions.ts';
import { usualCommands } from '../../project/detect-commands.ts';
import { isSecretFile } from '../../project/secrets.ts';
import type { Repository } from '../../repository/repository.ts';
import { consequenceOf } from '../../sandbox/denials.ts';
import { textOf } from '../../sandbox/policy/registries.ts';
import { listFolder } from '../../system/files.ts';
import { listSome } from '../../system/words.ts';
import { kindOf } from '../ecosystems/ecosystems.ts';
import { isBuiltName } from '../dependencies/survey.ts';

const maxFiles = 8;

/** For files of the checkout: what a setting can give, and what else the user must do. */
export async function adviceOn(
	{ git, root }: Repository,
	paths: readonly string[],
): Promise<{ additions: Addition[]; notes: string[] }> {
	const { stdout } = await git.attempt(['check-ignore', '-z', '--stdin'], { input: paths.join('\0') });
	const isLocal = (path: string): boolean =>
		stdout.split('\0').includes(path) || isSecretFile(path) || kindOf(join(git.cwd, path)) !== undefined;
	const uncommitted = paths.filter((path) => !isLocal(path));
	// A link would give the checks the user's build, and not the task's.
	const built = paths.filter((path) => isLocal(path) && isBuiltName(path));
	const linked = paths.filter((path) => isLocal(path) && !isBuiltName(path)).flatMap((path) => linksFor(git.cwd, path));
	const databases = linked.filter((path) => isSqlite(join(git.cwd, path)));
	const unknown = built.filter((path) => !builderOf(root, path));
	const builders = new Set(
		built
			.toSorted((left, right) => Number(isGenerated(right)) - Number(isGenerated(left)))
			.flatMap((path) => builderOf(root, path) ?? []),
	);
	return {
		additions: [
			...[...builders].map((value): Addition => ({ setting: 'workspace.setup', value })),
			...linked.map((path): Addition => ({ setting: 'workspace.link', value: relative(root, join(git.cwd, path)) })),
		],
		notes: [
			...(uncommitted.length > 0 ? [`Commit ${listSome(uncommitted)}.`] : []),
			...(databases.length > 0
				? [
						`Tasks get a copy of ${listSome(databases)}. If they may change the schema, add your migration command to workspace.setup.`,
					]
				: []),
			...(unknown.length > 0
				? [`Add the command that builds ${listSome(unknown)} to workspace.setup in .fuel/config.yaml.`]
				: []),
		],
	};
}

/** The lines for .fuel/config.yaml, and what a task can then do. Empty for none. */
export function describeAdditions(additions: readonly Addition[]): string {
	if (additions.length === 0) return '';
	const settings: Record<string, Record<string, Addition['value'][]>> = {};
	for (const { setting, value } of additions) {
		const [section = '', key = ''] = setting.split('.');
		((settings[section] ??= {})[key] ??= []).push(value);
	}
	const consequences = additions.flatMap(({ setting, value }) =>
		setting === 'workspace.setup' || (setting === 'workspace.link' && !isSecretFile(String(value)))
			? []
			: consequenceOf({ setting, value }),
	);
	const lines = stringify(settings, { lineWidth: 0 }).replace(/^(?=.)/gm, '  ');
	return [`Add this to .fuel/config.yaml:\n\n${lines}`, ...consequences].join('\n');
}

/** A linked folder is read-only, and a database needs writing. So a small folder that has one is linked by its files. */
function linksFor(top: string, path: string): string[] {
	const names = statSync(join(top, path), { throwIfNoEntry: false })?.isDirectory() ? listFolder(join(top, path)) : [];
	const files = names.filter((name) => !/-(shm|journal)$/.test(name)).map((name) => join(path, name));
	return files.length <= maxFiles && files.some((file) => isSqlite(join(top, file))) ? files : [path];
}

function isSqlite(path: string): boolean {
	return /\.(db3?|sqlite3?)$/i.test(path) && statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

function isGenerated(path: string): boolean {
	return basename(path).includes('gen');
}

/** The project's own script or make target for such a folder. */
function builderOf(root: string, path: string): string | undefined {
	const names = isGenerated(path) ? '[\\w:-]*(?:generate|codegen)|gen' : 'build';
	const script = new RegExp(`"scripts"\\s*:[^]*?"(${names})"\\s*:`).exec(textOf(join(root, 'package.json')))?.[1];
	const target = new RegExp(`^(${names})\\s*:(?!=)`, 'm').exec(textOf(join(root, 'Makefile')))?.[1];
	const manager = /^(pnpm|yarn|bun)\b/.exec(usualCommands(root)?.verify ?? '')?.[0] ?? 'npm';
	return script ? `${manager} run ${script}` : target && `make ${target}`;
}
