// What a workspace holds beside its commit, and whether that still holds good. It is stored between uses.
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readIfPresent, writeFileAtomic } from '../../system/files.ts';
import { parseJson } from '../../system/values.ts';
import { type Manifests, readManifests, recordOf } from '../ecosystems/ecosystems.ts';
import type { Survey } from './survey.ts';

const texts = z.array(z.string());
const digests = z.record(z.string(), z.string());
const stockSchema = z.object({
	/** The settings and the user's folders that it was filled from. Empty while it needs filling. */
	recipe: z.string(),
	/** The manifests that its dependencies fit. */
	manifests: digests,
	/** What was copied or installed, and the installers' record of it. */
	installed: texts,
	record: z.string(),
	/** What the links in the copies lead to, outside the checkout. */
	outside: texts,
	/** The setup commands that build from the sources. */
	builders: texts,
	/** When the user last configured each CMake folder that was copied. */
	configured: z.record(z.string(), z.number()),
});
const sourceSchema = z.object({ version: z.string(), manifests: digests });

export type Stock = z.output<typeof stockSchema>;

export function emptyStock(): Stock {
	return { recipe: '', manifests: {}, installed: [], record: '', outside: [], builders: [], configured: {} };
}

export function readStock(records: string): Stock {
	return read(join(records, 'stock.json'), stockSchema) ?? emptyStock();
}

/** Without one, the workspace is filled again: remove it before a change that a kill could cut short. */
export function writeStock(records: string, stock: Stock | undefined): void {
	const file = join(records, 'stock.json');
	if (stock) writeFileSync(file, JSON.stringify(stock));
	else rmSync(file, { force: true });
}

/**
 * The version of the user's dependencies, and their manifests when Fuel first saw that version.
 * A task that lands changes the user's manifests, but installs nothing for them.
 */
export function readSource(
	pool: string,
	checkout: string,
	{ supplies, manifests }: Survey,
): { version: string; manifests: Manifests } {
	const file = join(pool, 'dependencies.json');
	const folders = supplies.filter(({ kind }) => kind === 'dependencies').map(({ from }) => from);
	const version = JSON.stringify([folders.map((from) => [from, statSync(from).ino]), recordOf(folders)]);
	const known = read(file, sourceSchema);
	if (known?.version === version) return known;
	const source = { version, manifests: readManifests(checkout, manifests) };
	writeFileAtomic(file, JSON.stringify(source));
	return source;
}

// What another release or a full disk left is as good as nothing.
function read<Value>(file: string, shape: z.ZodType<Value>): Value | undefined {
	return shape.safeParse(parseJson(String(readIfPresent(file)))).data;
}
