// Takes out of a clone what Fuel 0.2 put there for plans: a merge driver, lines in info/exclude, and hard links.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gistOf } from '../plan/progress.ts';
import { readPlanFiles } from '../plan/store.ts';
import { projectPath } from '../project/project.ts';
import { decodeText } from '../system/encoding.ts';
import { listFolder, readIfPresent, writeFileAtomic } from '../system/files.ts';
import type { Database } from '../tracker/db/database.ts';
import type { Repository } from './repository.ts';

/** Gives sentences for the user. With nothing to take out, it starts no git. */
export async function removeOldSetup(db: Database, { git, commonDir }: Repository): Promise<string[]> {
	const messages: string[] = [];
	const links = join(commonDir, 'fuel-plans');
	for (const epicId of listFolder(links)) {
		const known = new Set(readPlanFiles(db.project).flatMap(({ text }) => linesOf(text)));
		for (const name of listFolder(join(links, epicId))) {
			const bytes = readIfPresent(join(links, epicId, name));
			if (!bytes || linesOf(decodeText(bytes)).every((line) => known.has(line))) continue;
			const kept = join(db.project.fuelDir, 'removed', `${epicId}-${name}`);
			writeFileAtomic(kept, bytes);
			messages.push(
				`An old copy of the plan of ${epicId} has lines that your plans lack. It is now ${projectPath(db.project, kept)}.`,
			);
		}
	}
	if (existsSync(links)) rmSync(links, { recursive: true });
	if (
		removeFrom(join(commonDir, 'info', 'exclude'), /^# Fuel commits this plan on its epic's branch\.\r?\n\/.*\r?\n?/gm)
	)
		messages.push('Fuel no longer hides uncommitted plans from git, so `git status` shows them again.');
	if (readIfPresent(join(commonDir, 'config'))?.includes('[merge "fuel-plan"]'))
		await git.run(['config', '--local', '--remove-section', 'merge.fuel-plan']);
	removeFrom(join(commonDir, 'info', 'attributes'), /(?<=^|\n)\n?\*\*\/\.fuel\/plans\/\*\.md merge=fuel-plan\r?\n/g);
	return messages;
}

function removeFrom(file: string, pattern: RegExp): boolean {
	const text = readIfPresent(file)?.toString('latin1') ?? '';
	const rest = text.replace(pattern, '');
	if (rest !== text) writeFileAtomic(file, Buffer.from(rest, 'latin1'));
	return rest !== text;
}

function linesOf(text: string): string[] {
	return text.split('\n').flatMap((line) => gistOf(line.replace(/\[[xX]\]/, '[ ]')) || []);
}
