// What npm runs after `npm ci`, before packing, and when it installs from a git URL or a folder.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const { env } = process;
const isTemporaryClone = root.includes('/_cacache/tmp/git-clone');
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';

if (isTemporaryClone && isGlobal && !env._PACOTE_NO_PREPARE_) unlinkGlobalFolder();
if (!existsSync(join(root, 'node_modules', 'esbuild'))) installBuildTools();
await import('./build.js');
// Apart from the build, which every test run waits for.
node(join(root, 'node_modules/typescript/bin/tsc'), '--project', 'scripts/tsconfig.types.json');

// npm prepares a git dependency with an inner `npm install`, which inherits --global and so links the global folder to
// the temporary clone. The outer npm would unpack Fuel through that link, and then delete the clone. Also needed: an
// entry under bundleDependencies, which makes npm unpack Fuel before its dependencies instead of racing with them.
function unlinkGlobalFolder() {
	const folder = join(env.npm_config_global_prefix, 'lib', 'node_modules', 'fuel-plan');
	if (!existsSync(folder) || realpathSync(folder) !== realpathSync(root)) return;
	unlinkSync(folder);
	mkdirSync(folder);
}

// For `npm install -g .` or `npm pack` in a fresh clone.
function installBuildTools() {
	const here = ['--prefix', root, '--global=false', '--location=project', '--dry-run=false'];
	// A temporary clone is only built, which takes no install script. They would compile SQLite and build Fuel twice.
	const scripts = isTemporaryClone ? ['--ignore-scripts'] : [];
	node(env.npm_execpath, 'install', ...here, ...scripts, '--no-save', '--include=dev');
}

function node(...args) {
	// `npm pack` prints the tarball's name, and nothing else may come with it.
	execFileSync(process.execPath, args, { cwd: root, stdio: ['ignore', process.stderr, process.stderr] });
}
