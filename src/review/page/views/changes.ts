import type { Comparison, DiffRow, RevisionView } from '../../protocol.ts';
import { type Child, fill, h } from '../dom.ts';
import type { View } from '../navigation.ts';
import { emptyState, problemBox } from '../parts.ts';
import { request, state, watch } from '../store.ts';

const signs = { same: ' ', added: '+', removed: '−' };

export function changesView(): View {
	const [from, to] = [h('select', { 'aria-label': 'From revision' }), h('select', { 'aria-label': 'To revision' })];
	const picker = h('div', { class: 'picker', hidden: true }, from, h('span', { class: 'muted' }, '→'), to);
	const result = h('div', { class: 'quotable' });
	const problem = problemBox();
	const element = h('section', {}, h('div', { class: 'column wide' }, picker, problem.element, result));
	let newest = 0;
	let listed = '';
	let shown = '';

	async function load(): Promise<void> {
		const query = `from=${from.value}&to=${to.value}`;
		if (element.hidden || picker.hidden || query === shown) return;
		shown = query;
		const didLoad = await problem.attempt(async () => {
			const comparison = await request<Comparison>('GET', `diff?${query}`);
			if (query === shown) fill(result, renderComparison(comparison, from.value, to.value));
		});
		if (!didLoad) shown = '';
	}

	watch(['plan'], () => {
		const revisions = state.plan?.revisions ?? [];
		picker.hidden = revisions.length < 2;
		if (picker.hidden)
			fill(result, emptyState('Nothing to compare yet', 'Each change to the plan becomes a revision.'));
		if (JSON.stringify(revisions) === listed) return;
		listed = JSON.stringify(revisions);
		shown = '';
		// Two earlier revisions that the reader picked stay on screen.
		const isFollowing =
			to.value === String(newest) ||
			[from, to].some(({ value }) => !revisions.some(({ number }) => String(number) === value));
		const picked = isFollowing ? [state.plan?.since, state.plan?.revision] : [from.value, to.value];
		newest = state.plan?.revision ?? 0;
		for (const [index, select] of [from, to].entries())
			fill(select, revisions.map(option)).value = String(picked[index]);
		void load();
	});
	picker.addEventListener('change', () => void load());

	return {
		element,
		show({ since }) {
			if (since !== undefined) [from.value, to.value] = [String(since), String(newest)];
			void load();
		},
	};
}

function option({ number, author, summary, isAccepted }: RevisionView): HTMLElement {
	const parts = [`Revision ${number}`, isAccepted && 'as last accepted', author, summary];
	return h('option', { value: number }, parts.filter(Boolean).join(' · '));
}

function renderComparison({ summary, hunks }: Comparison, from: string, to: string): Child {
	if (hunks.length === 0) return emptyState('No differences', 'These two revisions have the same text.');
	const row = ({ kind, before, after, parts }: DiffRow): HTMLElement =>
		h(
			'div',
			{
				class: `diff-row ${kind}`,
				'data-line': after ?? before,
				'data-revision': after === null ? from : to,
				tabindex: -1,
			},
			[before, after].map((line) => h('span', { class: 'number aside' }, String(line ?? ''))),
			h('span', { class: 'sign aside' }, signs[kind]),
			h(
				'span',
				{ class: 'text' },
				parts.map(({ text, isChanged }) => (isChanged ? h(kind === 'added' ? 'ins' : 'del', {}, text) : text)),
			),
		);
	return [
		h('h2', {}, summary),
		hunks.map(({ heading, rows }) =>
			h('div', { class: 'hunk' }, heading !== '' && h('h3', {}, heading), rows.map(row)),
		),
	];
}
