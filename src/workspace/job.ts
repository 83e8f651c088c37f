// Opens a job's two workspaces, and gives them back. It needs no run and no database.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { keyRedactor } from '../agents/keys.ts';
import { prompt } from '../project/prompts.ts';
import type { Repository } from '../repository/repository.ts';
import { listFolder, realPath } from '../system/files.ts';
import { Checking } from './checking.ts';
import { Checkout } from './checkout.ts';
import { Doing, setAside } from './doing.ts';
import { readGitLayouts } from './git/directories.ts';
import { abandonedPools, clearSlot, removePool, returnSlot, takeSlot } from './pool.ts';
import { readSource } from './dependencies/stock.ts';
import { inspectCheckout } from './dependencies/survey.ts';
import type { Job, JobRequest } from './workspace.ts';

export async function openJob(wanted: JobRequest): Promise<Job> {
	const { repository, config, env } = wanted;
	const ignore = (): void => undefined;
	const given = { emit: ignore, onSpawn: ignore, ...wanted, redact: keyRedactor(repository.root, config, env) };
	const [survey, layouts] = await Promise.all([inspectCheckout(repository, config, env), readGitLayouts(repository)]);
	const slot = takeSlot(repository.root, env);
	try {
		// Only space is at stake, and another Fuel may be at it too.
		for (const pool of abandonedPools(env)) await removePool(pool).catch(() => undefined);
		await clearSlot(slot, /^(do|check)\b/);
		const options = { ...given, slot, survey, layouts, source: readSource(dirname(slot), repository.git.cwd, survey) };
		const [doing, checking] = [new Doing(options), new Checking(options)];
		const close = async (): Promise<void> => {
			for (const workspace of [doing, checking]) await workspace.close();
			returnSlot(slot);
		};
		const advice = (await doing.offerInstaller()) ? `. ${prompt('run/notices#installer')}` : '';
		return { doing, checking, contents: survey.contents + advice, warnings: survey.warnings, close };
	} catch (error) {
		returnSlot(slot);
		throw error;
	}
}

/** Keeps the edits in the do workspace of a killed run, found by the link that `showAt` made. Gives their path. */
export async function saveAbandoned(
	repository: Repository,
	link: string,
	tip: string,
	folder: string,
): Promise<string | undefined> {
	if (!existsSync(link)) return undefined;
	const records = mkdtempSync(join(tmpdir(), 'fuel-'));
	try {
		const checkout = new Checkout(repository, await readGitLayouts(repository), realPath(link), records);
		await checkout.open();
		await checkout.takeAsHead(tip);
		return await setAside(checkout, folder, () => false);
	} finally {
		rmSync(records, { recursive: true, force: true });
	}
}

/** Removes the links at `steps/<step>/workspace` of a killed run, which keep its workspaces from other runs. */
export function forgetLinks(runDir: string): void {
	for (const step of listFolder(join(runDir, 'steps')))
		rmSync(join(runDir, 'steps', step, 'workspace'), { recursive: true, force: true });
}
