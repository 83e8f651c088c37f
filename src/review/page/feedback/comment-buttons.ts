// The two buttons that start a comment: one at the selected text, and one beside the passage under the pointer.
import { startComment } from './composer.ts';
import { button, closest } from '../dom.ts';
import { passageOf, rangeOver, selectedRange } from './quotes.ts';
import { isLive } from '../store.ts';

const passages = '.quotable [tabindex="-1"][data-line]';

export function commentButtons(): HTMLElement[] {
	let hovered: HTMLElement | null = null;
	const atSelection = button({ class: 'at-selection primary', tabindex: -1, hidden: true }, commentHere, 'Comment');
	const inMargin = button(
		{ class: 'in-margin primary', tabindex: -1, hidden: true, 'aria-label': 'Comment on this passage' },
		() => hovered && commentOn(rangeOver(hovered)),
		'+',
	);
	// A press would otherwise clear the selection before the click.
	atSelection.addEventListener('mousedown', (event) => event.preventDefault());

	const follow = (): void => {
		const range = selectedRange();
		const end =
			range &&
			closest(range.startContainer, '.quotable') &&
			[...range.getClientRects()].findLast(({ width }) => width > 0);
		atSelection.hidden = !end || !isLive();
		if (end) place(atSelection, Math.min(end.right - 40, innerWidth - 110), end.bottom + 6);
	};
	document.addEventListener('selectionchange', follow);
	document.addEventListener(
		'scroll',
		() => {
			inMargin.hidden = true;
			follow();
		},
		{ capture: true },
	);
	document.addEventListener('pointerover', ({ target }) => {
		const passage = closest(target, passages);
		if (passage && isLive()) {
			hovered = passage;
			const left = (closest(passage, '.quotable') ?? passage).getBoundingClientRect().left;
			place(inMargin, Math.max(0, left - 32), passage.getBoundingClientRect().top + 2);
			inMargin.hidden = false;
		} else if (target !== inMargin && !closest(target, 'main')) inMargin.hidden = true;
	});
	return [atSelection, inMargin];
}

/** On the selected text, or else on the passage or task that has the focus. */
export function commentHere(): void {
	const focused = closest(document.activeElement, passages);
	const range = selectedRange() ?? (focused && rangeOver(focused));
	if (range) commentOn(range.cloneRange());
	else document.querySelector<HTMLElement>('.graph-view:not([hidden]) .comment-on-task')?.click();
}

/** Moves the focus to the next or the previous passage, starting at the first one in sight. */
export function stepThroughPassages(step: 1 | -1): void {
	const all = [...document.querySelectorAll<HTMLElement>(`section:not([hidden]) ${passages}`)];
	const current = closest(document.activeElement, passages);
	const top = document.querySelector('main')?.getBoundingClientRect().top ?? 0;
	const next = current
		? all[all.indexOf(current) + step]
		: all.find((passage) => passage.getBoundingClientRect().top >= top);
	getSelection()?.removeAllRanges();
	next?.focus({ preventScroll: true });
	next?.scrollIntoView({ block: 'nearest' });
}

function commentOn(range: Range): void {
	const passage = passageOf(range);
	if (!passage) return;
	getSelection()?.removeAllRanges();
	void startComment(passage, range.getBoundingClientRect(), range);
}

function place(element: HTMLElement, left: number, top: number): void {
	Object.assign(element.style, { left: `${left}px`, top: `${top}px` });
}
