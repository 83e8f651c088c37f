// What a branch adds to the project's manifests, for its reviewer.
import * as z from 'zod';
import type { Git } from '../system/git.ts';
import { parseJson } from '../system/values.ts';

export interface Additions {
	file: string;
	/** Packages, or for a manifest that is not JSON, the lines that start with a new name. */
	added: string[];
}

const manifest =
	/(^|\/)((package|composer)\.json|go\.mod|Cargo\.toml|pyproject\.toml|Pipfile|requirements[\w.-]*\.(txt|in)|Gemfile|pom\.xml|build\.gradle(\.kts)?)$/;
const dependencyField = /ependencies$|^require/;
const fields = z.record(z.string(), z.unknown());

export async function newDependencies(git: Git, base: string, commit: string): Promise<Additions[]> {
	const fork = (await git.attempt(['merge-base', base, commit])).stdout || base;
	const changed = await git.fields(['diff-tree', '-r', '-z', '--name-only', fork, commit]);
	const found: Additions[] = [];
	for (const file of changed.filter((path) => manifest.test(path))) {
		const read = async (at: string): Promise<Map<string, string>> => {
			const text = (await git.attempt(['cat-file', 'blob', `${at}:${file}`])).stdout.replace(/^\uFEFF/, '');
			return new Map(file.endsWith('.json') ? packagesIn(text) : linesIn(text));
		};
		const [before, after] = await Promise.all([read(fork), read(commit)]);
		const added = [...after].flatMap(([name, shown]) => (before.has(name) ? [] : shown));
		if (added.length > 0) found.push({ file, added });
	}
	return found;
}

function packagesIn(text: string): [name: string, shown: string][] {
	return Object.entries(fields.safeParse(parseJson(text)).data ?? {})
		.filter(([field]) => dependencyField.test(field))
		.flatMap(([, listed]) => Object.entries(fields.safeParse(listed).data ?? {}))
		.map(([name, version]) => [name, `${name} ${String(version)}`]);
}

// A line is known by what stands before its version, so an upgrade is not new.
function linesIn(text: string): [name: string, shown: string][] {
	return text
		.split('\n')
		.map((line) => line.trim())
		.filter((line) => /[A-Za-z]/.test(line) && !/^(#|\/\/|\[|<\/)|\/\/ indirect$/.test(line))
		.map((line) => [line.replace(/^require |[\s=<>~^:,"']+v?\d.*$/g, ''), line]);
}
