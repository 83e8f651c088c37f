// All that Fuel uses of pi-tui, whose API changes between releases. Its renderer is left out: that redraws the
// whole conversation at every change, and clears the scrollback on a resize.
import {
	CURSOR_MARKER,
	Editor,
	Markdown,
	type MarkdownTheme,
	ProcessTerminal,
	setCapabilities,
	TUI,
} from '@earendil-works/pi-tui';
import { bold, cyan, dim, italic, underline } from '../style.ts';
import { clean } from '../text.ts';
import type { Completer } from './completion.ts';

export {
	isKeyRelease,
	matchesKey,
	ProcessTerminal,
	truncateToWidth,
	visibleWidth,
	wrapTextWithAnsi,
} from '@earendil-works/pi-tui';
export type { Editor };

// Past this, the Markdown parser would stall the chat.
const maxMarkdown = 60_000;
const plain = (text: string): string => text;
const markdownTheme: MarkdownTheme = {
	heading: bold,
	link: underline,
	linkUrl: dim,
	code: cyan,
	codeBlock: plain,
	codeBlockBorder: dim,
	quote: italic,
	quoteBorder: dim,
	hr: dim,
	listBullet: dim,
	bold,
	italic,
	strikethrough: dim,
	underline,
};

// A link in a model's text shows its address.
setCapabilities({ images: null, trueColor: false, hyperlinks: false });

export function markdownLines(text: string, width: number): string[] {
	const safe = clean(text);
	try {
		if (safe.length <= maxMarkdown)
			return new Markdown(safe, 0, 0, markdownTheme).render(width).map((line) => line.trimEnd());
	} catch {
		// Nested past what it can lay out.
	}
	return safe.split('\n');
}

export function createEditor(terminal: ProcessTerminal, complete: Completer, onChange: () => void): Editor {
	const host = Object.assign(new TUI(terminal), { requestRender: onChange });
	const editor = new Editor(host, {
		borderColor: dim,
		selectList: { selectedPrefix: cyan, selectedText: cyan, description: dim, scrollInfo: dim, noMatch: dim },
	});
	editor.focused = true;
	editor.setAutocompleteProvider({
		getSuggestions: async (lines, row, column) => complete(lines, row, column) ?? null,
		applyCompletion(lines, row, column, { value }) {
			// The list is made asynchronously, so fast typing can outdate it.
			const current = complete(lines, row, column);
			if (!current?.items.some((item) => item.value === value)) return { lines, cursorLine: row, cursorCol: column };
			const line = lines[row] ?? '';
			const head = `${line.slice(0, column - current.prefix.length)}${value}${value.endsWith('/') ? '' : ' '}`;
			return { lines: lines.with(row, head + line.slice(column)), cursorLine: row, cursorCol: head.length };
		},
	});
	return editor;
}

export function editorLines(editor: Editor, width: number): string[] {
	return editor.render(width).map((line) => line.replace(CURSOR_MARKER, ''));
}
