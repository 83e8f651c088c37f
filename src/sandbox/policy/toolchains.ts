// What a command may read outside its workspace: the system, and the programs that the user has installed.
import { existsSync, readdirSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { followLinks, holds } from './paths.ts';

const words = (...lines: string[]): string[] => lines.flatMap((line) => line.split(' '));

const system = words(
	'/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /snap /nix/store /gnu/store /home/linuxbrew',
	'/run/current-system /run/opengl-driver /var/cache/fontconfig /var/lib/dpkg /var/lib/sss/mc /var/lib/sss/pipes/nss',
	'/System/Library /System/Cryptexes /System/Volumes/Preboot /Library /Applications /private/var/db /private/var/select',
);
const inHome = words(
	'.nvm .fnm .volta .nodenv .bun/bin .deno/bin .asdf .proto .pyenv .rbenv .rvm .gem/ruby .rustup .cargo/bin .sdkman',
	'.jdks .jenv .goenv .ghcup .opam .nix-profile .conda/envs .virtualenvs .local/lib .local/pipx sdk',
	'.tool-versions .nvmrc .python-version .config/mise .config/git/ignore .config/git/attributes .fonts',
	...words('fnm mise uv/python uv/tools pipx pnpm/global pnpm/.tools gem fonts').map((name) => `.local/share/${name}`),
	'.yarn/berry/cache .yarn/releases',
);
// Downloaded from hosts that are no registries. pre-commit works from a cache that it can't write.
const inCache = words('ms-playwright puppeteer Cypress selenium pre-commit');
// WSL puts dozens of these on PATH. They are slow to list, and their programs can't start in a sandbox.
const windowsDrive = /^\/mnt\/[a-z]\//;
const toolVariables = words(
	'JAVA_HOME GOROOT RUSTUP_HOME PYENV_ROOT NVM_DIR VOLTA_HOME FNM_DIR ASDF_DATA_DIR MISE_DATA_DIR CONDA_PREFIX',
	'ANDROID_HOME DOTNET_ROOT UV_PYTHON_INSTALL_DIR PLAYWRIGHT_BROWSERS_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH',
	'NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT CARGO_HTTP_CAINFO',
	'npm_config_cafile NPM_CONFIG_CAFILE npm_config_nodedir GIT_SSL_CAINFO NIX_SSL_CERT_FILE',
);

/** Hidden also inside a folder that may be read. */
export function credentialStores(home: string): string[] {
	const stores = words(
		'.ssh .gnupg .aws .azure .kube .docker/config.json .netrc .npmrc .yarnrc.yml .pypirc .pgpass .my.cnf .vault-token',
		'.git-credentials .config/git/credentials .config/gh .config/glab-cli .config/gcloud .config/op .password-store',
		'.cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties',
		'.claude .claude.json .codex .gemini .local/share/opencode .local/share/keyrings .terraform.d Library/Keychains',
		'.bash_history .zsh_history .mozilla .config/google-chrome .config/chromium',
	);
	return [
		...stores.map((name) => join(home, name)),
		...words('/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private /Library/Keychains'),
	];
}

/** What lies in the `writable` folders is left out: it must stay writable, and a task's links there must show nothing. */
export function toolchainPaths(
	home: string,
	cache: string,
	env: NodeJS.ProcessEnv,
	writable: readonly string[] = [],
): string[] {
	const pathsIn = (name: string): string[] =>
		(env[name] ?? '')
			.split(delimiter)
			.filter((path) => isAbsolute(path) && !windowsDrive.test(path))
			.map((path) => resolve(path))
			.filter((path) => !writable.some((folder) => holds(folder, path)));
	const known = [
		...system,
		...inHome.map((name) => join(home, name)),
		...inCache.map((name) => join(cache, name)),
		...toolVariables.flatMap(pathsIn),
	];
	const isUnknown = (path: string): boolean => !known.some((folder) => holds(folder, path));
	const folders = [...pathsIn('PATH'), dirname(process.execPath)].filter(isUnknown);
	const programs = folders.flatMap(linksIn);
	const places = [...folders, ...programs].flatMap((path) => followLinks(path)?.real ?? []).filter(isUnknown);
	const isTooWide = (path: string): boolean =>
		[join(home, '.local', 'share'), cache, '/tmp', '/var', '/run'].some((folder) => holds(path, folder));
	return [...known, ...folders, ...programs, ...places.flatMap(installationOf)].filter((path) => !isTooWide(path));
}

function linksIn(folder: string): string[] {
	try {
		const entries = readdirSync(folder, { withFileTypes: true });
		return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(folder, name));
	} catch {
		return [];
	}
}

/** What a program, or a folder of programs, needs beside itself. A checkout of the user's is no installation. */
function installationOf(path: string): string[] {
	const packages = /^.*?\/node_modules(?=\/)/.exec(path)?.[0];
	if (packages) return [packages];
	const bin = [path, dirname(path)].find((folder) => /^(s?bin|shims|condabin)$/.test(basename(folder)));
	const has = (name: string): boolean => bin !== undefined && existsSync(join(bin, '..', name));
	return bin && ['lib', 'libexec', 'versions'].some(has) && !has('.git') ? [dirname(bin)] : [];
}
