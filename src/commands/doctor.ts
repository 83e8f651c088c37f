import { examine, type Health } from '../run/health.ts';
import { print, printJson } from '../terminal/output.ts';
import { dim, green, red, yellow } from '../terminal/style.ts';
import { clean, cleanLine, pad, widthOf } from '../terminal/text.ts';
import type { doctor } from './catalog/agents.ts';
import type { Invocation } from './support/spec.ts';

const paints = { ok: green, warning: yellow, error: red };

export async function run({ project, json }: Invocation<typeof doctor>): Promise<number> {
	const checks = await examine(project, process.env);
	if (json) printJson(checks.map((check) => ({ ...check, hint: check.hint ?? null })));
	else print(report(checks));
	return checks.some(({ status }) => status === 'error') ? 1 : 0;
}

function report(checks: Health[]): string[] {
	const width = Math.max(...checks.map(({ name }) => widthOf(cleanLine(name))));
	const indent = ' '.repeat(width + 11);
	return checks.flatMap(({ name, status, message, hint }) => [
		`${paints[status](pad(status, 7))}  ${pad(cleanLine(name), width)}  ${clean(message).replaceAll('\n', `\n${indent}`)}`,
		...(hint ? [indent + dim(cleanLine(hint))] : []),
	]);
}
