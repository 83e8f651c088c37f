// CMake. A workspace gets the configuration of a build folder, and compiles for itself.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Ecosystem } from './ecosystem.ts';

export const cmake: Ecosystem = {
	detect: (path) =>
		existsSync(join(path, 'CMakeCache.txt')) && !existsSync(join(path, 'CMakeLists.txt')) ? 'build' : undefined,
	installer: /\bcmake (?!--build)/,
};

/** What is compiled is the user's code. Sources that CMake fetched stay whole. */
export function isFetchedSource(pathInBuild: string): boolean {
	return /^\/_deps\/[^/]+-src\//.test(pathInBuild);
}
