// Puts Fuel's parts into the text of a pull request. Each stands between two comments, and all else is left as it is.
import { parseBlocks } from '../plan/syntax/blocks.ts';
import { LineEditor } from '../plan/syntax/lines.ts';
import type { Git } from '../system/git.ts';

export interface Part {
	name: string;
	/** For when no heading of the template's asks for it. */
	heading?: string;
	text: string;
}

// The first that a heading matches is the part that it asks for.
const questions: [part: string | undefined, heading: RegExp][] = [
	[undefined, /check ?list|types? of|kind of|breaking|screenshot|release note|change ?log/i],
	['checks', /\b(test|verif|validat|qa\b)/i],
	['issue', /\b(issue|ticket)/i],
	['review', /\breview/i],
	['decisions', /\b(decision|alternative|trade-?off)/i],
	['summary', /\b(summary|description|descri|what|why|motivation|context|overview|purpose|problem|change)/i],
];
const templatePath = /^(\.github\/|docs\/)?pull_request_template(\.md|\.txt)?$/i;
const region = /<!-- fuel(:\w+|) -->[^]*?<!-- \/fuel\1 -->/g;
const draftMark = '<!-- Fuel made this a draft. -->';

/** The repository's template in that commit, or nothing. */
export async function readTemplate(git: Git, commit: string): Promise<string> {
	const paths = await git.fields(['ls-tree', '-z', '--name-only', commit, '.', '.github/', 'docs/']);
	// In GitHub's order.
	const rank = (path: string): number => (path.startsWith('.github/') ? 0 : path.includes('/') ? 2 : 1);
	for (const path of paths
		.filter((other) => templatePath.test(other))
		.sort((left, right) => rank(left) - rank(right))) {
		const { ok, stdout } = await git.attempt(['cat-file', 'blob', `${commit}:${path}`]);
		if (ok) return stdout.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
	}
	return '';
}

/** The template, with a place under each heading that Fuel can answer. */
export function withPlaces(template: string, parts: readonly Part[]): string {
	const open = new Set(parts.map(({ name }) => name));
	const editor = new LineEditor(template);
	for (const { type, text, line, endLine } of parseBlocks(template).blocks) {
		const label = type === 'heading' ? text : type === 'paragraph' && /^\*\*(.+)\*\*:?$/m.exec(editor.get(line))?.[1];
		const [name] = (label && questions.find(([, heading]) => heading.test(label))) || [];
		if (name && open.delete(name))
			editor.insertAfter(type === 'heading' ? endLine : line, ['', marked(`:${name}`, ''), '']);
	}
	const placed = editor.toString().trim();
	// The text opens with the problem.
	return (open.has('summary') ? [marked('', ''), placed] : [placed, marked('', '')]).join('\n\n').trim();
}

/** `present` with each part in its own place, and the parts that have none in Fuel's main one. */
export function withParts(present: string, parts: readonly Part[], { isDraft = false } = {}): string {
	const places = [...present.matchAll(region)].map(([, place]) => place);
	const main = parts
		.filter(({ name }) => !places.includes(`:${name}`))
		.map(({ heading, text }) => (heading ? `## ${heading}\n\n${text}` : text));
	const textOf = (place: string): string =>
		place ? (parts.find(({ name }) => place === `:${name}`)?.text ?? '') : main.join('\n\n');
	const whole = places.includes('') ? present : `${present}\n\n${marked('', '')}`.trimStart();
	return whole.replace(region, (_, place: string) => {
		const text = textOf(place).replace(/<!-- (?=\/?fuel)/gi, '<!--  ');
		return marked(place, isDraft && !place ? `${text}\n\n${draftMark}` : text);
	});
}

/** A draft that a person made is theirs to end. */
export function isFuelsDraft(text: string): boolean {
	return text.includes(draftMark);
}

/** As a reader sees it. */
export function withoutMarks(text: string): string {
	return text
		.replace(/\n*<!-- \/?fuel(:\w+)? -->\n*/g, '\n\n')
		.replace(/\n{3,}/g, '\n\n')
		.trim();
}

function marked(place: string, text: string): string {
	return `<!-- fuel${place} -->\n\n${text}\n\n<!-- /fuel${place} -->`;
}
