import { basename, dirname, posix } from 'node:path';
import picomatch from 'picomatch';
import { isProgram } from '../languages/by-file.ts';

/**
 * `runner` and `settings` tell a test runner and another tool how to judge. A `manifest` is a build file that also lists
 * dependencies. `data` is all the rest: prose, markup, styles, images and configuration.
 */
export type FileKind = 'runner' | 'settings' | 'dependencies' | 'manifest' | 'build' | 'test' | 'code' | 'data';

const byPath: [FileKind, RegExp][] = [
	['runner', /(^|\/)(jest|vitest|vite|playwright|cypress|karma|ava|wdio)\.(conf|config|setup|workspace)(\.\w+)+$/],
	['runner', /(^|\/)(\.(mocharc|nycrc|c8rc|taprc|coveragerc|npmrc|rspec)(\.\w+)?|phpunit\.xml(\.dist)?)$/],
	['runner', /(^|\/)((conftest|noxfile|sitecustomize|setupTests)\.\w+|\.?pytest\.(ini|toml)|tox\.ini)$/],
	['runner', /(^|\/)(\.fuel\/config\.yaml|\.cargo\/config(\.toml)?|\.config\/nextest\.toml)$/],
	[
		'test',
		/(^|\/)(tests?|__tests__|__snapshots__|__mocks__|testdata|e2e)\/(?!(.*\/)?(CMakeLists\.txt|Makefile|meson\.build)$)/,
	],
	[
		'settings',
		/(^|\/)([tj]sconfig[^/]*\.json|biome\.jsonc?|\.?(ruff|clippy|rustfmt)\.toml|\.?mypy\.ini|pyrightconfig\.json)$/,
	],
	['settings', /(^|\/)(\.\w+(rc|ignore)(\.\w+)?|\.flake8|\.golangci\.\w+|docs?\/conf\.py)$(?<!\.(git|docker)ignore)/],
	['dependencies', /(^|\/)([^/]*[.-]lock(\.json|\.yaml|b)?|requirements[^/]*\.txt|Pipfile|go\.(mod|sum)|Gemfile)$/],
	[
		'manifest',
		/(^|\/)((package|composer)\.json|(pyproject|Cargo)\.toml|setup\.(py|cfg)|pom\.xml|[^/]*\.gradle(\.kts)?)$/,
	],
	[
		'build',
		/(^|\/)((GNUm|M|m)akefile(\.am)?|[jJ]ustfile|Rakefile|CMakeLists\.txt|meson\.build|BUILD(\.bazel)?|[^/]+\.(mk|cmake))$/,
	],
	['test', /(^|\/)specs?\/(?!.*\.(md|ya?ml|json)$)|\wTests?\.\w+$|\.(snap|ambr)$/],
	['test', /(^|\/)tests?([_-][^/]*)?\.(?!md$|txt$|ya?ml$)\w+$|[._-](test|spec)(-d)?\.(?!md$|ya?ml$|json$)\w+$/],
];

const checkScript = /(^|[._-])(check|verify|tests?|lint|ci)([._-]|$)/;
const globbing = { dot: true, nocase: false, nonegate: true, noextglob: true };

export interface Surroundings {
	/** The checks, with the package scripts that they may call. */
	commands: readonly string[];
	exists: (path: string) => boolean;
}

export function kindOf(path: string, text: string, { commands, exists }: Surroundings): FileKind {
	const kind = byPath.find(([, pattern]) => pattern.test(path))?.[0];
	if (kind) return kind;
	if (!isProgram(path, text)) return 'data';
	// A tool looks for its settings beside the manifest. Anywhere else, `app.config.ts` is a part of the program.
	if (/\.config\.[cm]?[jt]s$/.test(path) && exists(posix.join(dirname(path), 'package.json'))) return 'settings';
	const words = commands.flatMap((command) => command.split(/[\s'";&|()]+/));
	const isRun = words.some((word) => `/${path}`.endsWith(`/${word.replace(/^\.\//, '')}`));
	return isRun && checkScript.test(basename(path)) ? 'test' : 'code';
}

/** Whether a task's `files` hold that path, a folder above it or a pattern for it. */
export function isNamed(path: string, files: readonly string[]): boolean {
	return files.some((file) => {
		const name = file.replace(/^\.\/|\/$/g, '');
		return `${path}/`.startsWith(`${name}/`) || (/[*{]/.test(name) && picomatch([name], globbing)(path));
	});
}
