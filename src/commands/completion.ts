import { readFileSync } from 'node:fs';
import { packagePath } from '../system/package.ts';
import { print, printJson } from '../terminal/output.ts';
import type { completion } from './catalog/interop.ts';
import type { Invocation } from './support/spec.ts';

export function run({ args: { shell }, json }: Invocation<typeof completion>): void {
	const script = readFileSync(packagePath('completions', `fuel.${shell}`), 'utf8').replaceAll('\r\n', '\n');
	if (json) printJson({ shell, script });
	else print(script.trimEnd());
}
