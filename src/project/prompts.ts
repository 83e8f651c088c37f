import { readFileSync } from 'node:fs';
import { packagePath } from '../system/package.ts';

type Values = Record<string, string | number>;

/**
 * Reads `prompts/<name>.md` and fills its `{{slots}}` in one pass, so a value is never taken for a slot.
 * `file#part` gives what follows the line `<!-- part -->`, for files that collect short texts.
 */
export function prompt(name: string, values: Values = {}): string {
	const [file, part] = name.split('#');
	let text = readFileSync(packagePath('prompts', `${file}.md`), 'utf8').replaceAll('\r\n', '\n');
	if (part !== undefined) {
		const pieces = text.split(/^<!-- ([\w-]+) -->$/m);
		const found = pieces.includes(part) ? pieces[pieces.indexOf(part) + 1] : undefined;
		if (found === undefined) throw new Error(`There is no prompt ${name}.`);
		text = found;
	}
	return text.trim().replace(/\{\{(\w+)\}\}/g, (_, slot: string) => {
		if (values[slot] === undefined) throw new Error(`The prompt ${name} needs a value for ${slot}.`);
		return String(values[slot]);
	});
}
