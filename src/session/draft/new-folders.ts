import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../system/files.ts';
import type { Project } from '../../project/project.ts';

/** Notes which of Fuel's folders exist now, and gives the function that removes those made since, if they are unused. */
export function watchNewFolders(project: Project): () => void {
	const ignoreFile = join(project.sharedDir, '.gitignore');
	const folders = [project.plansDir, project.conversationsDir, project.sharedDir, project.fuelDir];
	const absent = new Set([ignoreFile, ...folders].filter((path) => !existsSync(path)));
	return () => {
		for (const folder of folders) {
			// Another command may have made a database meanwhile, which still needs ignoring.
			const isIgnoreUnused =
				folder === project.sharedDir &&
				listFolder(folder).every((name) => /^(\.gitignore|plans|.*\.(md|yaml))$/.test(name));
			if (isIgnoreUnused && absent.has(ignoreFile)) rmSync(ignoreFile, { force: true });
			if (absent.has(folder) && existsSync(folder) && listFolder(folder).length === 0) rmdirSync(folder);
		}
	};
}
