import { commentHere, stepThroughPassages } from './feedback/comment-buttons.ts';
import { button, closest, h, isComposing } from './dom.ts';
import { go, tabs } from './navigation.ts';

const help = [
	['1 2 3 4', 'Plan, graph, criteria, changes'],
	['j k', 'Next and previous passage'],
	['c', 'Comment on the selection, passage or task'],
	['m', 'Comment on the whole plan; Ctrl+Enter there sends all'],
	['/', 'Find a task in the graph; Enter for the next'],
	['← → ↑ ↓', 'Move through the graph'],
	['a', 'Open the approval'],
	['?', 'This list'],
] as const;

/** Listens for the shortcuts, and gives the dialog that lists them. */
export function shortcuts(showReview: () => void): HTMLDialogElement {
	const rows = help.map(([keys, action]) =>
		h(
			'li',
			{},
			h(
				'span',
				{ class: 'label' },
				keys.split(' ').map((key) => h('kbd', {}, key)),
			),
			action,
		),
	);
	const dialog: HTMLDialogElement = h(
		'dialog',
		{ class: 'shortcuts', 'aria-label': 'Keyboard shortcuts' },
		h('h2', {}, 'Keyboard shortcuts'),
		h('div', { class: 'dialog-body' }, h('ul', { class: 'rows' }, rows)),
		h(
			'footer',
			{ class: 'actions' },
			button({}, () => dialog.close(), 'Close'),
		),
	);
	const find = (selector: string): HTMLElement | null => document.querySelector(selector);
	const actions: Record<string, () => void> = {
		...Object.fromEntries(tabs.map((tab, index) => [index + 1, () => go({ tab })])),
		j: () => stepThroughPassages(1),
		k: () => stepThroughPassages(-1),
		c: commentHere,
		m() {
			showReview();
			find('.note')?.focus();
		},
		'/'() {
			go({ tab: 'graph' });
			find('[type=search]')?.focus();
		},
		a: () => find('.approve')?.click(),
		'?': () => dialog.showModal(),
	};
	document.addEventListener('keydown', (event) => {
		if (isComposing(event)) return;
		const field = closest(event.target, 'input, textarea, select');
		if (event.key === 'Escape') field?.blur();
		const action = actions[event.key];
		if (!action || field || event.ctrlKey || event.metaKey || event.altKey || find('dialog[open]')) return;
		event.preventDefault();
		action();
	});
	return dialog;
}
