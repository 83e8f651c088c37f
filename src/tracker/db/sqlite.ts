import { createRequire } from 'node:module';
import type { Database as Connection, Options } from 'better-sqlite3';
import { errorCode, FuelError } from '../../system/errors.ts';
import { packagePath } from '../../system/package.ts';

const busyTimeoutMs = 60_000;
// better-sqlite3 13 ships its binaries, so it works where npm blocks install scripts, but it needs Node 22.
// Both versions are optional dependencies, so that npm leaves out the one that cannot be installed.
const isNode20 = process.versions.node.startsWith('20.');

export function connect(source: string | Buffer, options?: Options): Connection {
	const load = createRequire(packagePath('package.json'));
	try {
		const Sqlite = load(isNode20 ? 'better-sqlite3' : 'better-sqlite3-13');
		// Naming the binary spares version 12 a slow search for it.
		const nativeBinding = isNode20 ? load.resolve('better-sqlite3/build/Release/better_sqlite3.node') : undefined;
		return new Sqlite(source, { nativeBinding, timeout: busyTimeoutMs, ...options });
	} catch (error) {
		if (!['ERR_DLOPEN_FAILED', 'MODULE_NOT_FOUND'].includes(errorCode(error) ?? '')) throw error;
		throw new FuelError('native_module', `Fuel has no SQLite module that works on Node ${process.versions.node}.`, {
			hint: isNode20
				? 'Use Node 22 or later, or allow install scripts and install Python 3, make and g++. Then install Fuel again.'
				: 'Install Fuel again with this version of Node, and without --omit=optional.',
			cause: error,
		});
	}
}
