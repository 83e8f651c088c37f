import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

// Source and built files alike lie two folders below the root. The CommonJS bundles have no import.meta.
const packageRoot = import.meta.url ? fileURLToPath(new URL('../..', import.meta.url)) : join(__dirname, '../..');

/** A file that ships with Fuel. */
export function packagePath(...parts: string[]): string {
	return join(packageRoot, ...parts);
}

export function fuelVersion(): string {
	const manifest: { version: string } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
	return manifest.version;
}
