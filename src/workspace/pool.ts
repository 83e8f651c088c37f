// Where workspaces are kept, and who has which. They lie outside the checkout, so that no tool finds it by looking upwards.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { errorCode, errorMessage, explainError, FuelError } from '../system/errors.ts';
import { listFolder, readIfPresent, realPath } from '../system/files.ts';
import { isAlive, ownMark } from '../system/liveness.ts';
import { removeTree } from './trees.ts';

const unusedDays = 30;
// A slot holds one file that is named for its holder. Renaming it takes the slot, which only one process can do.
const holderPrefix = 'held-by-';
const nobody = `${holderPrefix}nobody`;
const ownName = (): string => holderPrefix + encodeURIComponent(ownMark());

/** The folder with the pools of all projects. */
export function poolsFolder(env: NodeJS.ProcessEnv): string {
	const cache =
		env.XDG_CACHE_HOME || join(env.HOME || homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
	return realPath(resolve(cache, 'fuel', 'workspaces'));
}

export function poolOf(root: string, env: NodeJS.ProcessEnv): string {
	const name = basename(root).replace(/\W+/g, '-').slice(0, 30);
	return join(poolsFolder(env), `${name}-${createHash('sha256').update(root).digest('hex').slice(0, 8)}`);
}

/** Gives a job a folder that nobody else has: a warm one, if there is one. */
export function takeSlot(root: string, env: NodeJS.ProcessEnv): string {
	const pool = poolOf(root, env);
	try {
		mkdirSync(pool, { recursive: true, mode: 0o700 });
		writeFileSync(join(pool, 'project'), root);
	} catch (cause) {
		throw new FuelError('no_cache', `No workspace can be made. ${errorMessage(explainError(cause) ?? cause)}`, {
			hint: 'Workspaces lie in your cache folder. Set XDG_CACHE_HOME to have them elsewhere.',
		});
	}
	for (let number = 1; ; number++) {
		const slot = join(pool, String(number));
		if (mkdirSync(slot, { recursive: true }) === undefined) {
			if (tryToTake(slot)) return slot;
		} else {
			writeFileSync(join(slot, ownName()), '');
			return slot;
		}
	}
}

export function returnSlot(slot: string): void {
	if (existsSync(join(slot, ownName()))) renameSync(join(slot, ownName()), join(slot, nobody));
}

/** While that link exists, the slot is not taken from a holder who died: it may hold a step's only edits. */
export function noteLink(slot: string, link: string): void {
	writeFileSync(join(slot, 'link'), link);
}

/** The slots that nobody uses, and that hold something. */
export function idleSlots(pool: string): string[] {
	return slotsOf(pool).filter((slot) => formerHolder(slot) !== undefined && listFolder(slot).length > 1);
}

/** Frees its space, unless someone has taken it meanwhile. */
export async function emptySlot(slot: string): Promise<void> {
	if (!tryToTake(slot)) return;
	try {
		await clearSlot(slot);
	} finally {
		returnSlot(slot);
	}
}

/** For its holder. In this order, the record of what a workspace holds goes before its files. */
export async function clearSlot(slot: string, kept?: RegExp): Promise<void> {
	for (const name of listFolder(slot).sort().toReversed())
		if (name !== ownName() && !kept?.test(name)) await removeTree(join(slot, name));
}

/** The pools of projects that were moved, deleted or long unused. */
export function abandonedPools(env: NodeJS.ProcessEnv): string[] {
	const folder = poolsFolder(env);
	const isAbandoned = (pool: string): boolean => {
		const root = readIfPresent(join(pool, 'project'))?.toString();
		const isGone = root ? !existsSync(root) : false;
		const isHeld = (slot: string): boolean => listFolder(slot).some(isLivingHolder);
		return (isGone || daysSinceUse(pool) > unusedDays) && !slotsOf(pool).some(isHeld);
	};
	return listFolder(folder)
		.map((name) => join(folder, name))
		.filter(isAbandoned);
}

export async function removePool(pool: string): Promise<void> {
	// The slots first, so that what a kill leaves still names its project.
	for (const slot of slotsOf(pool)) await removeTree(slot);
	await removeTree(pool);
}

export function daysSinceUse(pool: string): number {
	const [used] = [join(pool, 'project'), pool].filter(existsSync);
	return used === undefined ? 0 : Math.max(0, Date.now() - statSync(used).mtimeMs) / 86_400_000;
}

function slotsOf(pool: string): string[] {
	return listFolder(pool)
		.filter((name) => /^\d+$/.test(name))
		.map((name) => join(pool, name));
}

function isLivingHolder(name: string): boolean {
	return (
		name.startsWith(holderPrefix) && name !== nobody && isAlive(decodeURIComponent(name.slice(holderPrefix.length)))
	);
}

/** Undefined while the slot is in use. */
function formerHolder(slot: string): string | undefined {
	const name = listFolder(slot).find((each) => each.startsWith(holderPrefix));
	if (name === undefined || isLivingHolder(name)) return undefined;
	const link = name === nobody ? undefined : readIfPresent(join(slot, 'link'))?.toString();
	return link && existsSync(link) ? undefined : name;
}

function tryToTake(slot: string): boolean {
	const name = formerHolder(slot);
	try {
		if (name !== undefined) renameSync(join(slot, name), join(slot, ownName()));
		return name !== undefined;
	} catch (error) {
		if (errorCode(error) === 'ENOENT') return false;
		throw error;
	}
}
