import { longestBacktickRun } from '../../syntax/inline.ts';

/**
 * Models often quote a Markdown file in three backticks although it has code blocks of its own. Read by the rules, the
 * quote ends early and its last fence swallows the steps that follow. This lengthens the outer fence, as was meant.
 */
export function mendFences(text: string): string {
	const lines = text.split('\n');
	let open: { index: number; marks: string; isQuote: boolean; inner: number; hasInner: boolean } | undefined;
	for (const [index, line] of lines.entries()) {
		const [, marks, info = ''] = /^[ \t]*(`{3,})([^`]*)$/.exec(line) ?? [];
		if (!marks || (open && marks.length < open.marks.length)) continue;
		if (!open) open = { index, marks, isQuote: /^(markdown|mdx?)\b/i.test(info.trim()), inner: 0, hasInner: false };
		else if (info.trim() !== '') {
			if (open.isQuote) open = { ...open, inner: open.inner + 1, hasInner: true };
		} else if (open.inner > 0) open.inner--;
		else {
			const longer = open.hasInner ? '`'.repeat(longestBacktickRun(lines.slice(open.index, index).join('\n')) + 1) : '';
			for (const at of longer ? [open.index, index] : []) lines[at] = (lines[at] ?? '').replace(/`+/, longer);
			open = undefined;
		}
	}
	return lines.join('\n');
}
