// What a workspace holds beside its commit, and whether that still holds good. It is stored between uses.
import { createHash } from 'node:crypto';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Config } from '../../project/config/schema.ts';
import { readIfPresent, writeFileAtomic } from '../../system/files.ts';
import type { Git } from '../../system/git.ts';
import type { Supply } from './supplies.ts';
import { lastChange, type Shell } from '../trees.ts';

const texts = z.array(z.string());
const schema = z.object({
	/** The settings and the user's folders that it was filled from. Empty when it needs filling. */
	recipe: z.string(),
	/** The commit whose manifests the dependencies fit. Empty before `setup` has passed. */
	installedFor: z.string(),
	/** An install has changed the dependencies since they were filled. */
	isAltered: z.boolean(),
	/** The commit whose do step installed into them. */
	alteredBy: z.string(),
	/** The folders of dependencies, whoever made them. */
	dependencies: texts,
	/** The other files that `setup` made. */
	outputs: texts,
	/** The `setup` commands that make those, and the commit from which they did. */
	builders: texts,
	builtFor: z.string(),
	/** When the user last configured each CMake folder that was copied. */
	configured: z.record(z.string(), z.number()),
});
const versionSchema = z.object({ folders: z.string(), changed: z.number(), commit: z.string() });

export type Stock = z.output<typeof schema>;

export const manifest =
	/(^|\/)(package\.json|pnpm-workspace\.yaml|npm-shrinkwrap\.json|[^/]*[.-]lock(\.json|\.yaml|b)?|requirements[^/]*\.txt|pyproject\.toml|setup\.(py|cfg)|Pipfile|go\.(mod|sum)|Cargo\.toml|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|\.gitmodules)$/;

export function emptyStock(): Stock {
	const names = { recipe: '', installedFor: '', alteredBy: '', builtFor: '' };
	return { ...names, isAltered: false, dependencies: [], outputs: [], builders: [], configured: {} };
}

/** The record is gone until `leaveStock`, so that a workspace whose holder was killed is filled again. */
export function takeStock(slot: string): Stock {
	const file = join(slot, 'stock.json');
	const stock = read(file, schema) ?? emptyStock();
	rmSync(file, { force: true });
	return stock;
}

export function leaveStock(slot: string, stock: Stock): void {
	writeFileSync(join(slot, 'stock.json'), JSON.stringify(stock));
}

/**
 * What a fill would be made from now, and the commit at which Fuel first saw the user's dependencies as they are.
 * A task that lands changes the user's manifests, but installs nothing for them.
 */
export async function currentRecipe(
	{ git, slot, config, supplies }: { git: Git; slot: string; config: Config; supplies: readonly Supply[] },
	shell: Shell,
): Promise<{ recipe: string; commit: string }> {
	const file = join(dirname(slot), 'dependencies.json');
	const copied = supplies.map(({ from }) => from);
	const folders = JSON.stringify(copied.map((from) => [from, statSync(from).ino]));
	let version = read(file, versionSchema);
	const changed = version && (await lastChange(copied, file, shell));
	if (version?.folders !== folders || changed !== undefined) {
		version = { folders, changed: changed ?? version?.changed ?? 0, commit: (await git.commitOf('HEAD')) ?? '' };
		writeFileAtomic(file, JSON.stringify(version));
	}
	const facts = [version.folders, version.changed, config.workspace, supplies];
	return { recipe: createHash('sha256').update(JSON.stringify(facts)).digest('hex'), commit: version.commit };
}

/** If the older commit is gone, they all count as changed. */
export async function changedManifests(git: Git, older: string, newer: string): Promise<string[]> {
	if (older === newer) return [];
	const { ok, stdout } = await git.attempt(['diff-tree', '-r', '-z', '--name-only', older, newer, '--']);
	const paths = ok ? stdout.split('\0') : await git.fields(['ls-tree', '-r', '-z', '--name-only', newer]);
	return paths.filter((path) => manifest.test(path));
}

// What another release or a full disk left is as good as nothing.
function read<Value>(file: string, shape: z.ZodType<Value>): Value | undefined {
	try {
		return shape.parse(JSON.parse(String(readIfPresent(file))));
	} catch {
		return undefined;
	}
}
