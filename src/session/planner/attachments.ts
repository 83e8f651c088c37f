// Files that the user names in a message: `@path` for a file of the project, and any image by its path.
import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { decodeText } from '../../system/encoding.ts';
import { type ImageType, imageTypeOf, maxImageBytes } from '../../system/images.ts';
import { type Project, projectPath } from '../../project/project.ts';
import { type Reach, reachOf } from '../../agents/paths.ts';
import type { Rules } from '../../agents/rules/rules.ts';

export interface AttachedImage {
	name: string;
	type: ImageType;
	bytes: Buffer;
}

export interface Attachments {
	/** Each in a `<file>` element. */
	files: string[];
	images: AttachedImage[];
	/** What was attached, and what was not and why. */
	reports: string[];
}

const limits = { files: 20, textBytes: 100_000 };
const imageName = /\.(png|jpe?g|gif|webp)$/i;
// Quoted, or with its spaces escaped, as terminals write a file that is dropped on them.
const word = /(?<=^|[\s(])(@?)(?:"([^"\n]{1,400})"|'([^'\n]{1,400})'|`([^`\n]{1,400})`|((?:\\ |\S){1,400}))/g;

export function collectAttachments(project: Project, rules: Rules, cwd: string, message: string): Attachments {
	const found: Attachments = { files: [], images: [], reports: [] };
	const seen = new Set<string>();
	for (const [, at, double, single, ticked, bare] of message.matchAll(word)) {
		const name = double ?? single ?? ticked ?? (bare ?? '').replaceAll('\\ ', ' ').replace(/[.,;:!?)]{1,5}$/, '');
		const target =
			(at || imageName.test(name)) && seen.size < limits.files ? locate(project, rules, cwd, name) : undefined;
		if (!target || seen.has(target.path)) continue;
		seen.add(target.path);
		const problem = attach(project, found, target);
		const instructions = problem ? '' : rules.arriving(target.path);
		if (instructions) found.files.push(instructions);
		const shown = projectPath(project, target.path);
		found.reports.push(problem ? `Not attached: ${shown} ${problem}` : `Attached ${shown}`);
	}
	return found;
}

function locate(
	project: Project,
	{ denied }: Rules,
	cwd: string,
	name: string,
): (Reach & { size: number }) | undefined {
	for (const root of [cwd, project.root]) {
		try {
			const reach = reachOf({ cwd: root, denied }, name);
			const stats = statSync(reach.path);
			if (stats.isFile()) return { ...reach, size: stats.size };
		} catch {
			// Most words are not files.
		}
	}
	return undefined;
}

/** Gives the reason if the file stays out. */
function attach(
	project: Project,
	found: Attachments,
	{ path, place, size }: Reach & { size: number },
): string | undefined {
	if (place === 'secret') return 'may hold secrets';
	if (place === 'denied') return "is denied by a rule in Claude Code's settings";
	if (imageName.test(path)) {
		if (size > maxImageBytes) return `is larger than ${maxImageBytes / 1e6} MB`;
		const bytes = readFileSync(path);
		const type = imageTypeOf(bytes);
		if (!type) return 'is not a PNG, JPEG, GIF or WebP image';
		found.images.push({ name: basename(path), type, bytes });
		return undefined;
	}
	if (place === 'outside') return 'is outside the project, so Claude will ask before reading it';
	if (size > limits.textBytes) return 'is large, so Claude will read the parts that it needs';
	const text = decodeText(readFileSync(path));
	if (text.includes('\0')) return 'is not text';
	found.files.push(`<file path=${JSON.stringify(projectPath(project, path))}>\n${text}\n</file>`);
	return undefined;
}
