// What npm runs after `npm ci`, before packing, and when it installs from a git URL or a folder.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const { env } = process;
const isTemporaryClone = /[/\\]_cacache[/\\]tmp[/\\]git-clone/.test(root);
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';

if (isTemporaryClone && isGlobal) refuse();
if (!existsSync(join(root, 'node_modules', 'esbuild'))) installBuildTools();
await import('./build.js');

// npm would link to its temporary clone, delete the clone and report success. With --install-links, two npms race to
// fill one folder.
function refuse() {
	const url = env._PACOTE_NO_PREPARE_?.split('\n').at(-1) ?? 'GIT_URL';
	console.error(
		[
			'Fuel was not installed: a global install straight from git would be left broken by npm. Run this instead:',
			'',
			`  npm install -g $(npm pack --silent ${url})`,
			'',
		].join('\n'),
	);
	process.exit(1);
}

// For `npm install -g .` or `npm pack` in a fresh clone.
function installBuildTools() {
	const here = ['--prefix', root, '--global=false', '--location=project', '--dry-run=false'];
	execFileSync(process.execPath, [env.npm_execpath, 'install', ...here, '--no-save', '--include=dev'], {
		cwd: root,
		// `npm pack` prints the tarball's name, and nothing else may come with it.
		stdio: ['ignore', process.stderr, process.stderr],
	});
}
