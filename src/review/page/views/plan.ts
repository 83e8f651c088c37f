import { errorsIn } from '../../../plan/model.ts';
import { count } from '../../../system/words.ts';
import type { PlanView, TaskView } from '../../protocol.ts';
import { button, type Child, fill, h } from '../dom.ts';
import { renderInline } from '../markdown.ts';
import { go, type View } from '../navigation.ts';
import { command, emptyState, statePill } from '../parts.ts';
import { passageAt, passagesIn, renderPlan } from './plan-document.ts';
import { state, watch } from '../store.ts';

export function planView(): View {
	const outline = h('nav', { class: 'outline', 'aria-label': 'Outline' });
	const facts = h('div', { class: 'facts' });
	const sheet = h('div', { class: 'quotable' });
	let rendered = '';

	watch(['plan'], () => {
		const { plan } = state;
		// A task that only changes its state must not take the reader's selection away.
		const source = JSON.stringify([plan?.text, plan?.summary.findings, plan?.tasks.map(({ key }) => key)]);
		if (source !== rendered) {
			rendered = source;
			fill(
				sheet,
				plan ? renderPlan(plan) : emptyState('There is no plan', 'It appears here as soon as its file is written.'),
			);
			fill(outline, [...sheet.querySelectorAll<HTMLElement>('.document > :is(h2, h3)')].map(outlineEntry));
		}
		fill(facts, plan && factsOf(plan));
		if (!plan) return;
		sheet.dataset.revision = String(plan.revision);
		showBadges(sheet, plan);
	});

	return {
		element: h('section', { class: 'plan-view' }, outline, h('div', { class: 'column' }, facts, sheet)),
		show({ line }) {
			const passage = line === undefined ? undefined : passageAt(passagesIn(sheet), line);
			passage?.focus({ preventScroll: true });
			passage?.scrollIntoView({ block: 'start' });
		},
	};
}

function outlineEntry({ tagName, textContent, dataset }: HTMLElement): HTMLElement {
	const line = Number(dataset.line);
	return button({ class: tagName === 'H3' && 'nested' }, () => go({ tab: 'plan', line }), textContent);
}

function factsOf({ summary, tasks, criteria, epic }: PlanView): Child {
	const { findings, waves, parallelism, mode } = summary;
	const fact = (value: string | number, label: string, onClick: () => void, tone = ''): HTMLElement =>
		button({ class: `fact ${tone}` }, onClick, h('strong', {}, String(value)), ' ', h('span', {}, label));
	const noun = (amount: number, word: string, plural?: string): string =>
		count(amount, word, plural).replace(/^\d+ /, '');
	const toGraph = (): void => go({ tab: 'graph' });
	const done = tasks.filter((task) => task.state === 'done').length;
	const errors = errorsIn(findings).length;
	const [amount, severity] = errors > 0 ? [errors, 'error'] : [findings.length, 'warning'];
	let next = 0;
	const toNextFinding = (): void => go({ tab: 'plan', line: findings[next++ % amount]?.line });
	return [
		epic
			? fact(`${done}/${tasks.length}`, 'tasks done', toGraph)
			: fact(tasks.length, noun(tasks.length, 'task'), toGraph),
		mode === 'pre-planned' &&
			waves.length > 0 && [
				fact(waves.length, noun(waves.length, 'wave') + (done > 0 ? ' left' : ''), toGraph),
				fact(parallelism, 'at once', toGraph),
			],
		fact(criteria.length, noun(criteria.length, 'criterion', 'criteria'), () => go({ tab: 'criteria' })),
		fact(amount, noun(amount, severity), toNextFinding, amount > 0 ? severity : ''),
	];
}

function showBadges(sheet: HTMLElement, { tasks, criteria, summary }: PlanView): void {
	const critical = new Set(summary.critical_path.length > 1 ? summary.critical_path : []);
	const badges = new Map<string | undefined, Child>(criteria.map(({ key, met }) => [key, met && statePill('met')]));
	for (const task of tasks) {
		const toGraph = (): void => go({ tab: 'graph', task: task.key });
		badges.set(task.key, [
			critical.has(task.key) && button({ class: 'pill critical', tabindex: -1 }, toGraph, 'Critical path'),
			task.state === 'done' && task.differs.includes('title')
				? h('span', { class: 'pill' }, 'Done under its old title')
				: task.state !== 'planned' && statePill(task.state),
		]);
	}
	const differing = new Map<string | undefined, TaskView>(
		tasks.filter(({ differs }) => differs.length > 0).map((task) => [task.key, task]),
	);
	for (const note of sheet.querySelectorAll('.differences')) note.remove();
	for (const item of sheet.querySelectorAll<HTMLElement>('.item')) {
		const task = differing.get(item.dataset.key);
		if (task) item.firstElementChild?.after(differences(task));
		const place = item.querySelector('.badges');
		if (place) fill(place, badges.get(item.dataset.key));
	}
}

function differences({ differs, title, after, verify }: TaskView): HTMLElement {
	const values = {
		title: renderInline(title),
		after: after.join(', ') || 'nothing',
		verify: verify.length > 0 ? verify.map(command) : 'nothing',
	};
	return h(
		'div',
		{ class: 'differences callout aside' },
		h('strong', {}, 'The tracker has this instead, and approving will not change it'),
		differs.map((field) => h('div', {}, h('span', { class: 'field-name' }, `${field}: `), values[field])),
	);
}
