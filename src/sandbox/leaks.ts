// The secrets whose values Fuel knows: to keep them out of what a model sees, and out of what lands.
import { join, relative } from 'node:path';
import type { Config } from '../project/config/schema.ts';
import type { Project } from '../project/project.ts';
import { isSecretFile } from '../project/secrets.ts';
import { listFolder } from '../system/files.ts';
import { type Git, literalPath } from '../system/git.ts';
import { keyVariables, placesOf } from './policy/policy.ts';
import { findRegistries, textOf } from './policy/registries.ts';
import { holdsSecret, passwordsIn } from './policy/variables.ts';

export interface Secret {
	/** Such as `GITHUB_TOKEN` or `STRIPE_KEY in .env`. */
	name: string;
	value: string;
}

export interface Leak {
	name: string;
	file: string;
}

// A shorter value is a placeholder, and would match ordinary words.
const shortest = 12;

/** From the user's variables, their registries' settings, and the secret files in the checkout's top or linked. */
export function knownSecrets(project: Project, config: Config, env: NodeJS.ProcessEnv): Secret[] {
	const { home, folders } = placesOf(project, env);
	const keys = keyVariables(config, findRegistries(home, folders, env));
	const paths = [
		...folders.flatMap((folder) => listFolder(folder).map((name) => join(folder, name))),
		...config.workspace.link.map((link) => join(project.root, link)),
	].filter(isSecretFile);
	const files = [
		...paths.map((path) => [relative(project.root, path), textOf(path)] as const),
		...Object.entries(findRegistries(home, [], env).files).map(([name, text]) => [`~/${name}`, text] as const),
	];
	return [
		...Object.entries(env).flatMap(([name, value = '']) => secretsIn(keys.includes(name) ? 'KEY' : name, value, name)),
		...files.flatMap(([file, text]) =>
			text.startsWith('-----BEGIN')
				? secretsIn('', text, file)
				: [...text.matchAll(/([\w-]+)"?[ \t]*(?:=|: |(?<=password) )[ \t]*(?:"(.*)"|'(.*)'|(\S+))/g)].flatMap(
						([, name = '', ...value]) =>
							secretsIn(name.replace(/^_auth$/, 'auth'), value.join(''), `${name} in ${file}`),
					),
		),
	].sort((left, right) => right.value.length - left.value.length);
}

function secretsIn(key: string, text: string, name: string): Secret[] {
	if (!holdsSecret(key, text) || /^([/~]|\$\{)/.test(text)) return [];
	// A later `@` may be the password's or a query's, so both readings count.
	const password = /:\/\/[^\s/@]*:([^\s/@]+)@/.exec(text)?.[1];
	const values = password === undefined ? text.split('\n').map((line) => line.trim()) : [password];
	return [...new Set([...values, ...passwordsIn(text)])]
		.filter((value) => value.length >= shortest && !value.startsWith('-----'))
		.map((value) => ({ name, value }));
}

export function redact(text: string, secrets: readonly Secret[]): string {
	return secrets.reduce((rest, { name, value }) => rest.replaceAll(value, () => `[redacted ${name}]`), text);
}

/** The secrets that a commit adds, each with a file that holds it. A value that a parent has already is no secret. */
export async function findLeaks(
	git: Git,
	parents: readonly [string, ...string[]],
	commit: string,
	secrets: readonly Secret[],
): Promise<Leak[]> {
	if (secrets.length === 0) return [];
	const search = async (where: string, values: string[], paths: string[] = []): Promise<string[][]> => {
		const options = ['-aFoz', '--no-color', '--no-line-number', '--no-column', '--full-name', '-f', '-'];
		const { stdout } = await git.attempt(['grep', ...options, where, '--', ...paths.map(literalPath)], {
			input: values.join('\n'),
		});
		return [...stdout.matchAll(/\w+:([^\0]+)\0(.*)/g)].map(([, ...hit]) => hit);
	};
	const changed = await git.fields(['diff-tree', '-r', '-z', '--name-only', '--diff-filter=d', parents[0], commit]);
	const values = secrets.map(({ value }) => value);
	const files = new Map<string, string>();
	while (changed.length > 0)
		for (const [file = '', value = ''] of await search(commit, values, changed.splice(0, 500))) files.set(value, file);
	for (const parent of parents)
		if (files.size > 0) for (const [, value = ''] of await search(parent, [...files.keys()])) files.delete(value);
	const leaks = secrets.flatMap(({ name, value }) => {
		const file = files.get(value);
		return file === undefined ? [] : [[name, { name, file }] as const];
	});
	return [...new Map(leaks).values()];
}
