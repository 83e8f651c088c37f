// Guesses how a project is tested from the files at its root. Nothing is run.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../system/encoding.ts';
import { readIfPresent } from '../system/files.ts';
import { findProgram } from '../system/find-program.ts';

export interface ProjectCommands {
	verify: string;
	/** What a workspace needs before it can. Not given where a copy of the installed packages serves. */
	setup?: string;
}

type Rule = [file: string, content: RegExp, commands: ProjectCommands];

const any = /^/;
const pytest = /pytest/;

const packageManagers: [lockFile: string, commands: ProjectCommands][] = [
	['pnpm-lock.yaml', { verify: 'pnpm test', setup: 'pnpm install --frozen-lockfile' }],
	['yarn.lock', { verify: 'yarn test', setup: 'yarn install --frozen-lockfile' }],
	['bun.lock', { verify: 'bun run test', setup: 'bun install --frozen-lockfile' }],
	['bun.lockb', { verify: 'bun run test', setup: 'bun install --frozen-lockfile' }],
	['package-lock.json', { verify: 'npm test', setup: 'npm ci' }],
];

// A recipe that the project wrote for itself comes before its language's default.
const rules: Rule[] = [
	['Makefile', /^test\s*:(?!=)/m, { verify: 'make test' }],
	['justfile', /^test\b[^:\n]*:(?!=)/m, { verify: 'just test' }],
	['Cargo.toml', any, { verify: 'cargo test' }],
	['go.mod', any, { verify: 'go test ./...' }],
	['uv.lock', pytest, { verify: 'uv run pytest' }],
	['poetry.lock', pytest, { verify: 'poetry run pytest', setup: 'poetry install' }],
	['pytest.ini', any, { verify: 'pytest' }],
	['conftest.py', any, { verify: 'pytest' }],
	['pyproject.toml', pytest, { verify: 'pytest' }],
	['requirements.txt', pytest, { verify: 'pytest' }],
	['composer.json', /"test"\s*:/, { verify: 'composer test', setup: 'composer install' }],
	['Gemfile', /rspec/, { verify: 'bundle exec rspec' }],
	['mix.exs', any, { verify: 'mix test', setup: 'mix deps.get' }],
	['gradlew', any, { verify: './gradlew test' }],
	['pom.xml', any, { verify: 'mvn test' }],
	['Package.swift', any, { verify: 'swift test' }],
	['deno.json', any, { verify: 'deno test' }],
];

/** Only a command whose program is installed. Where a project has its own tool, a plainer one would lack its packages. */
export function detectCommands(root: string, env: NodeJS.ProcessEnv): ProjectCommands | undefined {
	const commands = usualCommands(root);
	const [program = ''] = commands?.verify.split(' ') ?? [];
	return commands && findProgram(program.includes('/') ? join(root, program) : program, env) ? commands : undefined;
}

export function usualCommands(root: string): ProjectCommands | undefined {
	const read = (name: string): string | undefined => {
		const path = join(root, name);
		const bytes = statSync(path, { throwIfNoEntry: false })?.isFile() ? readIfPresent(path) : undefined;
		return bytes && decodeText(bytes);
	};
	const manifest = read('package.json') ?? '';
	// `npm init` writes a test script that only fails.
	if (
		/"scripts"\s*:\s*\{(?:\s*"[^"]*"\s*:\s*"(?:[^"\\]|\\.)*"\s*,)*?\s*"test"\s*:\s*"(?!echo \\"Error|")/.test(manifest)
	) {
		const setup = /"(dev)?dependencies"/i.test(manifest) ? 'npm install --no-package-lock' : undefined;
		const has = (name: string): boolean => existsSync(join(root, name));
		const commands = packageManagers.find(([file]) => has(file))?.[1] ?? { verify: 'npm test', setup };
		return has('node_modules') || has('.pnp.cjs') ? { verify: commands.verify } : commands;
	}
	return rules.find(([file, content]) => {
		const text = read(file);
		return text !== undefined && content.test(text);
	})?.[2];
}
