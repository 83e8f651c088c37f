import type { CriterionView, PlanView, Screenshot } from '../../protocol.ts';
import { type Child, fill, h } from '../dom.ts';
import { renderInline } from '../markdown.ts';
import type { View } from '../navigation.ts';
import { command, emptyState, keyLink, statePill } from '../parts.ts';
import { state, watch } from '../store.ts';

export function criteriaView(): View {
	const column = h('div', { class: 'column quotable' });
	watch(['plan'], () => {
		const { plan } = state;
		column.dataset.revision = String(plan?.revision);
		fill(
			column,
			plan && plan.criteria.length > 0
				? coverage(plan)
				: emptyState('No acceptance criteria', 'Add some under “Acceptance Criteria” to say when the work is done.'),
			plan && otherScreenshots(plan),
		);
	});
	return { element: h('section', { class: 'criteria-view' }, column) };
}

function coverage({ criteria, tasks, screenshots }: PlanView): Child {
	const covering = new Map(criteria.map(({ key }): [string, PlanView['tasks']] => [key, []]));
	for (const task of tasks) for (const key of task.covers) covering.get(key)?.push(task);
	const covered = [...covering.values()].filter(({ length }) => length > 0).length;
	const others = tasks.filter(({ covers }) => !covers.some((key) => covering.has(key)));
	return [
		h('h2', {}, 'Which tasks cover each criterion'),
		h('p', { class: 'muted' }, `${covered} of ${covering.size} covered by a task.`),
		criteria.map((criterion) => criterionCard(criterion, covering.get(criterion.key) ?? [], screenshots)),
		others.length > 0 && [h('h2', {}, 'Tasks that cover no criterion'), h('div', { class: 'card' }, taskRows(others))],
	];
}

function criterionCard(
	{ key, title, line, met, verify }: CriterionView,
	tasks: PlanView['tasks'],
	screenshots: Screenshot[],
): HTMLElement {
	return h(
		'div',
		{ class: 'card', 'data-line': line, 'data-key': key },
		h('div', { class: 'item-head' }, h('p', {}, keyLink(key, line), ' ', renderInline(title)), met && statePill('met')),
		verify.length > 0 ? verify.map(command) : h('p', { class: 'muted' }, 'No verify command of its own.'),
		tasks.length > 0 ? taskRows(tasks) : !met && h('div', { class: 'finding warning' }, 'No task covers this.'),
		screenshots.filter(({ criterion }) => criterion === key).map(figure),
	);
}

function otherScreenshots({ criteria, screenshots }: PlanView): Child {
	const others = screenshots.filter(({ criterion }) => !criteria.some(({ key }) => key === criterion));
	return others.length > 0 && [h('h2', {}, 'Screenshots of tasks'), h('div', { class: 'card' }, others.map(figure))];
}

function figure({ task, path }: Screenshot): HTMLElement {
	const src = `screenshot?${new URLSearchParams({ path })}`;
	const caption = `As the check of ${task} saw it`;
	return h(
		'figure',
		{ class: 'screenshot' },
		h('a', { href: src, target: '_blank' }, h('img', { src, alt: caption, loading: 'lazy' })),
		h('figcaption', { class: 'muted' }, caption),
	);
}

function taskRows(tasks: PlanView['tasks']): HTMLElement {
	return h(
		'ul',
		{ class: 'rows' },
		tasks.map((task) =>
			h(
				'li',
				{ 'data-line': task.line },
				keyLink(task.key, task.line),
				h('span', { class: 'grow' }, renderInline(task.title)),
				task.state !== 'planned' && statePill(task.state),
			),
		),
	);
}
