// The project's package registries, from the user's settings and checkout. A task's own edits to these files add none.
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { decodeText } from '../../system/encoding.ts';
import { readIfPresent } from '../../system/files.ts';
import { holdsSecret, isRegistryVariable, loginsIn, withoutLogins } from './variables.ts';

export interface Registries {
	hosts: string[];
	/** Of registries on the user's own machine. */
	ports: number[];
	/** The user's settings with their tokens, by their path from the home. */
	files: Record<string, string>;
	/** The variables from which settings take a token. */
	tokenVariables: string[];
}

const publicHosts = [
	'registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com npm.jsr.io nodejs.org pypi.org files.pythonhosted.org',
	'index.crates.io static.crates.io proxy.golang.org sum.golang.org rubygems.org index.rubygems.org api.nuget.org',
	'repo.maven.apache.org repo1.maven.org plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org',
].flatMap((line) => line.split(' '));

/** By their path from the home, with the variable that moves each. */
export const settingsFiles: Record<string, string | undefined> = {
	'.npmrc': 'NPM_CONFIG_USERCONFIG',
	'.yarnrc': undefined,
	'.yarnrc.yml': undefined,
	'.bunfig.toml': undefined,
	'.config/pnpm/rc': undefined,
	'.config/pip/pip.conf': 'PIP_CONFIG_FILE',
	'.pip/pip.conf': undefined,
	'.config/uv/uv.toml': 'UV_CONFIG_FILE',
	'.config/go/env': 'GOENV',
	'.cargo/config.toml': undefined,
};
const loginFiles = ['.cargo/credentials.toml', '.config/pypoetry/auth.toml'];
const projectFiles = '.npmrc .yarnrc .yarnrc.yml bunfig.toml uv.toml requirements.txt .cargo/config.toml'.split(' ');
const tokenLine =
	/^[ \t"]*(\/\/\S*:)?[\w.-]*(auth|token|password|secret)\w*"?[ \t]*[=: ].*$|\b(token|password) *= *"[^"]*",?/gim;
const proxyLine = /^\s*"?(https?[-_]?)?proxy"?\s*[=: ].*$/gim;

export function findRegistries(home: string, folders: readonly string[], env: NodeJS.ProcessEnv): Registries {
	const files: Record<string, string> = {};
	for (const name of [...Object.keys(settingsFiles), ...loginFiles]) {
		const variable = settingsFiles[name] ?? '';
		// Fuel's proxy goes through the user's own.
		const text = textOf(env[variable] || env[variable.toLowerCase()] || join(home, name)).replace(proxyLine, '');
		if (text) files[name] = text;
	}
	const inProject = (name: string): string => folders.map((folder) => textOf(join(folder, name))).join('\n');
	// A checkout's .npmrc that holds a token is not committed, so no workspace has it.
	const npmrc = inProject('.npmrc').match(/^\s*(\/\/|_auth|(@[^\s:]+:)?registry\b).*/gm);
	if (npmrc) files['.npmrc'] = [files['.npmrc'] ?? '', ...npmrc, ''].join('\n');

	const settings = [...Object.values(files), ...projectFiles.map(inProject), textOf('/etc/pip.conf')].join('\n');
	const sources = inProject('pyproject.toml').match(/^\[+tool\.(uv|poetry\.source|pdm\.source)\b.*(\n(?!\[).*)*/gm);
	const named = Object.entries(env).filter(([name]) => isRegistryVariable(name) && /registr|index|GOPROXY/i.test(name));
	const text = [settings, ...(sources ?? []), ...named.map(([, value]) => value)].join('\n');
	const urls = (withoutLogins(text.replace(/^\s*[#;].*/gm, '')).match(/https?:\/\/[\w.-]+(:\d+)?/g) ?? [])
		.filter((address) => URL.canParse(address))
		.map((address) => new URL(address));
	const isLocal = ({ hostname }: URL): boolean => hostname === 'localhost' || hostname.startsWith('127.');
	const netrc = loginsFor(urls, textOf(env.NETRC || join(home, '.netrc')));
	return {
		hosts: [...new Set([...publicHosts, ...urls.filter((url) => !isLocal(url)).map(({ host }) => host)])],
		ports: urls.filter((url) => isLocal(url) && url.port).map(({ port }) => Number(port)),
		files: { ...files, ...(netrc && { '.netrc': netrc }) },
		tokenVariables: [...(settings.match(tokenLine) ?? []), ...loginsIn(settings)].flatMap(
			(part) => part.match(/(?<=\$\{)\w+/g) ?? [],
		),
	};
}

export function hasTokens({ files, tokenVariables }: Registries, env: NodeJS.ProcessEnv): boolean {
	const isToken = ([name, value]: [string, string | undefined]): boolean =>
		(isRegistryVariable(name) || tokenVariables.includes(name)) && holdsSecret(name, value ?? '');
	return JSON.stringify(files) !== JSON.stringify(withoutTokens(files)) || Object.entries(env).some(isToken);
}

/** The same settings for a command that is not the installer. */
export function withoutTokens(files: Record<string, string>): Record<string, string> {
	return Object.fromEntries(
		Object.entries(files)
			.filter(([name]) => !loginFiles.includes(name) && basename(name) !== '.netrc')
			.map(([name, text]) => [name, withoutLogins(text).replace(tokenLine, '')]),
	);
}

function loginsFor(urls: URL[], netrc: string): string {
	const entries = netrc.split(/(?=\b(?:machine|default)\s)/);
	return entries.filter((entry) => urls.some(({ hostname }) => entry.split(/\s+/)[1] === hostname)).join('');
}

export function textOf(path: string): string {
	try {
		const bytes = statSync(path).isFile() ? readIfPresent(path) : undefined;
		return bytes ? decodeText(bytes).replace(/\r\n?/g, '\n') : '';
	} catch {
		// What the user can't read, their own tools don't get either.
		return '';
	}
}
