import { bold, cyan, dim, green, type Paint, red } from '../style.ts';
import { reveal } from '../text.ts';

const paints: Record<string, Paint> = { '+': green, '-': red, '@': cyan, '\\': dim };

/** One file's patch. People approve what it shows, so hidden characters are spelled out. */
export function diffLines(patch: string): string[] {
	if (patch === '') return [];
	return patch
		.replace(/\r?\n$/, '')
		.split(/\r?\n/)
		.map((line, index) => {
			const paint = index < 2 && /^(---|\+\+\+) /.test(line) ? bold : paints[line.charAt(0)];
			return paint ? paint(reveal(line)) : reveal(line);
		});
}
