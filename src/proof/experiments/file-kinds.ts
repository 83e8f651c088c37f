import { basename, extname } from 'node:path';
import picomatch from 'picomatch';

/** A `judge` decides how tests run. A `manifest` is configuration that the installed dependencies follow. */
export type FileKind = 'judge' | 'test' | 'prose' | 'manifest' | 'configuration' | 'code';

const byPath: [FileKind, RegExp][] = [
	['judge', /(^|\/)(jest|vitest|vite|playwright|cypress|karma|ava|wdio)\.(conf|config|setup|workspace)(\.\w+)+$/],
	['judge', /(^|\/)(\.(mocharc|nycrc|c8rc|taprc|coveragerc|npmrc|rspec)(\.\w+)?|phpunit\.xml(\.dist)?)$/],
	[
		'judge',
		/(^|\/)((conftest|noxfile|sitecustomize|setupTests)\.\w+|\.?pytest\.(ini|toml)|tox\.ini|\.fuel\/config\.yaml)$/,
	],
	[
		'manifest',
		/(^|\/)(package\.json|[^/]*[.-]lock(\.json|\.yaml|b)?|requirements[^/]*\.txt|pyproject\.toml|setup\.(py|cfg))$/,
	],
	['manifest', /(^|\/)(Pipfile|go\.(mod|sum)|Cargo\.toml|Gemfile|composer\.json|pom\.xml|[^/]*\.gradle(\.kts)?)$/],
	['test', /(^|\/)(tests?|__tests__|__snapshots__|__mocks__|testdata|e2e)\/|(^|\/)specs?\/(?!.*\.(md|ya?ml|json)$)/],
	['test', /(^|\/)tests?([_-][^/]*)?\.(?!md$|txt$|ya?ml$)\w+$|[._-](test|spec)(-d)?\.(?!md$|ya?ml$|json$)\w+$/],
	['test', /[a-z]Tests?\.\w+$|\.(snap|ambr)$/],
	[
		'configuration',
		/(^|\/)(\.[^/]+|CMakeLists\.txt|Dockerfile[^/]*|[^/]*\.config\.\w+|docs?\/conf\.py)$|^\.(github|ci)\//,
	],
	['prose', /\.(md|mdx|markdown|rst|adoc|txt|[1-9]|png|jpe?g|gif|svg|ico|webp|pdf)$/i],
	['prose', /(^|\/)(README|LICEN[CS]E|NOTICE|CHANGE(S|LOG)|AUTHORS)[^/.]*$|^docs?\/.*\.(html|css)$/],
	['configuration', /\.(jsonc?|json5|ya?ml|toml|ini|cfg|conf|properties|xml|csv|tsv|env|example|cmake|in)$/],
];

const checkScript = /(^|[._-])(check|verify|tests?|lint|ci)([._-]|$)/;
const globbing = { dot: true, nocase: false, nonegate: true, noextglob: true };

/** `commands` are the checks, with the package scripts that they may call. */
export function kindOf(path: string, commands: readonly string[], text = ''): FileKind {
	const name = basename(path);
	const words = commands.flatMap((command) => command.split(/[\s'";&|()]+/));
	if (/^(GNUm|M|m)akefile$/.test(name) && words.includes('make')) return 'judge';
	if (/^[jJ]ustfile$/.test(name) && words.includes('just')) return 'judge';
	const isScript = extname(name) !== '' || text.startsWith('#!');
	const kind = byPath.find(([, pattern]) => pattern.test(path))?.[0] ?? (isScript ? 'code' : 'configuration');
	const isRun = words.some((word) => `/${path}`.endsWith(`/${word.replace(/^\.\//, '')}`));
	return kind === 'code' && isRun && checkScript.test(name) ? 'test' : kind;
}

/** Whether a task's `files` hold that path, a folder above it or a pattern for it. */
export function isNamed(path: string, files: readonly string[]): boolean {
	return files.some((file) => {
		const name = file.replace(/^\.\/|\/$/g, '');
		return `${path}/`.startsWith(`${name}/`) || (/[*{]/.test(name) && picomatch([name], globbing)(path));
	});
}
