// What npm runs after `npm ci`, before packing, and when it installs from a git URL or a folder.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const { env } = process;
const isTemporaryClone = /[/\\]_cacache[/\\]tmp[/\\]git-clone/.test(root);
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
// Hundreds of megabytes that the build does not use.
const testTools = [
	'@anthropic-ai/claude-code',
	'@biomejs/biome',
	'oxlint',
	'oxlint-tsgolint',
	'playwright-core',
	'typescript',
	'vitest',
];

if (isTemporaryClone && isGlobal && env.npm_config_install_links !== 'true') refuseLink();
if (!existsSync(join(root, 'node_modules', 'esbuild'))) installBuildTools();
await import('./build.js');

// npm would link to its temporary clone, delete the clone and report success.
function refuseLink() {
	const url = env._PACOTE_NO_PREPARE_?.split('\n').at(-1) ?? 'GIT_URL';
	console.error(
		[
			'Fuel was not installed: npm would link it to a folder that npm then deletes. Run this instead:',
			'',
			`  npm install -g $(npm pack --silent ${url})`,
			'',
		].join('\n'),
	);
	process.exit(1);
}

// A global install leaves out development dependencies. A folder that stays is linked to, so it needs SQLite built too.
function installBuildTools() {
	// `uninstall` installs all of the lock file but what it names.
	const action = isTemporaryClone ? ['uninstall', ...testTools, '--ignore-scripts'] : ['install'];
	const here = ['--prefix', root, '--global=false', '--location=project', '--dry-run=false'];
	execFileSync(process.execPath, [env.npm_execpath, ...action, ...here, '--no-save', '--include=dev'], {
		cwd: root,
		// `npm pack` prints the tarball's name, and nothing else may come with it.
		stdio: ['ignore', process.stderr, process.stderr],
	});
}
