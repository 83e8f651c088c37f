// Borrows a workspace and gives it back. It needs no run and no database.
import type { CommandResult, Site } from './commands.ts';
import { sparesFolder } from './leftovers.ts';
import { abandonedPools, removePool, returnSlot, takeSlot } from './pool.ts';
import type { Repository } from '../repository/repository.ts';
import { Supplier } from './dependencies/supplier.ts';
import { surveyCheckout } from './dependencies/supplies.ts';
import { removeTree } from './trees.ts';
import { Worktree } from './worktree.ts';

export type SiteOptions = Omit<Site, 'workspace' | 'supplier'> & { repository: Repository };

// So that a short limit for checks does not cut a checkout short.
const leastGitSeconds = 20;

/** Gives a workspace at that commit, ready for checks. `closeSite` gives it back. */
export async function openSite(
	{ repository: given, ...options }: SiteOptions,
	commit: string,
	signal: AbortSignal,
): Promise<Site> {
	const { config, env } = options;
	const seconds = Math.max(config.verify_timeout_seconds, leastGitSeconds);
	const repository = { ...given, git: given.git.limitedTo({ seconds, signal }) };
	const workspace = new Worktree(repository, takeSlot(repository.root, env));
	try {
		// Only space is at stake, and another Fuel may be at it too.
		for (const pool of abandonedPools(env)) await removePool(pool).catch(() => undefined);
		await removeTree(sparesFolder(repository)).catch(() => undefined);
		const [survey] = await Promise.all([surveyCheckout(repository, config, env), workspace.open()]);
		const supplier = new Supplier(workspace, survey, options);
		await supplier.begin(commit, signal);
		return supplier.site;
	} catch (error) {
		returnSlot(workspace.slot);
		throw error;
	}
}

export async function closeSite({ workspace, supplier }: Site): Promise<void> {
	try {
		workspace.showAt(undefined);
		await supplier.end();
	} finally {
		returnSlot(workspace.slot);
	}
}

/** Puts the workspace at that commit, with dependencies and builds to match. Gives the command that failed, if one did. */
export function refreshSetup(site: Site, commit: string, signal: AbortSignal): Promise<CommandResult | undefined> {
	return site.supplier.refresh(commit, signal);
}

/** After files were changed without a commit: runs those setup commands that build from them. Most have none. */
export function rebuild(site: Site, signal: AbortSignal): Promise<CommandResult | undefined> {
	return site.supplier.rebuild(signal);
}
