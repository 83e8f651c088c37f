// The box in which a comment is written. It lies outside the views, so a new revision leaves it alone.
import type { Comment } from '../../protocol.ts';
import { button, fill, h, isComposing } from '../dom.ts';
import { onSubmitKey, problemBox } from '../parts.ts';
import { highlight, type Passage } from './quotes.ts';
import { keepTyped } from './typed.ts';
import { request, state, watch } from '../store.ts';

const storageKey = `comment ${location.pathname}`;
const quotation = h('blockquote', { dir: 'auto' });
const field = h('textarea', {
	rows: 3,
	dir: 'auto',
	'aria-label': 'Comment',
	placeholder: 'What should change, or what is unclear?',
});
const problem = problemBox();
let draft: Comment | undefined;
let opener: Element | null = null;

export const composer = h(
	'div',
	{ class: 'composer', role: 'dialog', 'aria-label': 'Write a comment', hidden: true },
	quotation,
	field,
	problem.element,
	h(
		'div',
		{ class: 'actions' },
		h('span', { class: 'muted grow' }, 'Ctrl+Enter saves'),
		button({}, close, 'Cancel'),
		button({ class: 'primary' }, saveComment, 'Save comment'),
	),
);

field.addEventListener('input', () => {
	if (!draft) return;
	const typed = { ...draft, text: field.value };
	sessionStorage.setItem(storageKey, JSON.stringify(typed));
	keepTyped(typed);
});
watch(['deleted'], () => draft && state.deleted.includes(draft.id) && close());
onSubmitKey(field, saveComment);
composer.addEventListener('keydown', (event) => event.key === 'Escape' && !isComposing(event) && close());

export async function startComment(passage: Passage, near: DOMRect, range?: Range): Promise<void> {
	if (!(await editComment({ ...passage, id: crypto.randomUUID(), text: '' }, near))) return;
	highlight('commenting', range ? [range] : []);
}

/** A comment that was being written is saved first. If that fails it stays, and this gives false. */
export async function editComment(comment: Comment, near?: DOMRect): Promise<boolean> {
	if (draft && !(await saveComment())) return false;
	draft = comment;
	opener = document.activeElement;
	fill(quotation, comment.quote);
	field.value = comment.text;
	composer.hidden = false;
	const { offsetWidth, offsetHeight } = composer;
	const { left, top, bottom } = near ?? new DOMRect((innerWidth - offsetWidth) / 2, innerHeight / 3);
	const within = (value: number, most: number): string => `${Math.max(8, Math.min(value, most - 8))}px`;
	composer.style.left = within(left, innerWidth - offsetWidth);
	const fitsBelow = bottom + offsetHeight + 16 < innerHeight;
	composer.style.top = within(fitsBelow ? bottom + 8 : top - offsetHeight - 8, innerHeight - offsetHeight);
	field.focus();
	return true;
}

/** Says whether nothing is left unsaved. */
export async function saveComment(): Promise<boolean> {
	const text = field.value.trim();
	if (draft && text !== '' && !(await problem.attempt(() => request('POST', 'comments', { ...draft, text }))))
		return false;
	close();
	return true;
}

/** Brings back the comment that was being written when the page was reloaded. */
export function restoreComment(): void {
	const stored = sessionStorage.getItem(storageKey);
	if (!stored) return;
	const comment: Comment = JSON.parse(stored);
	keepTyped(comment);
	void editComment(comment);
}

function close(): void {
	if (composer.contains(document.activeElement) && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
	if (draft) keepTyped({ ...draft, text: '' });
	draft = undefined;
	composer.hidden = true;
	fill(problem.element);
	sessionStorage.removeItem(storageKey);
	highlight('commenting', []);
}
