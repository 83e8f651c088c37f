// Apart from processes.ts, which quick commands may not load.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';

/** The absolute path of a program. Relative entries of PATH are skipped, as they would find one in the repository. */
export function findProgram(name: string, env: NodeJS.ProcessEnv): string | undefined {
	const folders = (env.PATH ?? '').split(delimiter).filter(isAbsolute);
	const places = name.includes('/') ? [resolve(name)] : folders.map((folder) => join(folder, name));
	return places.find(isProgram);
}

function isProgram(path: string): boolean {
	try {
		accessSync(path, constants.X_OK);
		return statSync(path).isFile();
	} catch {
		return false;
	}
}
