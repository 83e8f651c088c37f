// What the conversation is waiting for. Only the planner's own questions are answered here.
import type { Question } from '../../../session/events.ts';
import { button, type Child, fill, h } from '../dom.ts';
import { renderInline } from '../markdown.ts';
import { problemBox } from '../parts.ts';
import { isLive, request, state, watch } from '../store.ts';

export function questionBox(): HTMLElement {
	const element = h('div', { role: 'status' });
	let shown: number | undefined;
	watch(['talk', 'hasEnded', 'isConnected'], () => {
		const question = isLive() ? state.talk.question : null;
		if (question?.id === shown) return;
		shown = question?.id;
		fill(element, question && h('div', { class: 'callout' }, contentOf(question)));
	});
	return element;
}

function contentOf(question: Question): Child {
	if (question.kind === 'planner') return choices(question);
	if (['mode', 'create', 'apply'].includes(question.kind))
		return [h('strong', {}, 'Ready for your decision'), 'Approve the plan, or send more comments.'];
	return [h('strong', {}, 'Answer in your terminal'), renderInline(question.text)];
}

function choices({ id, text, options, multiple, recommended }: Question): Child {
	const problem = problemBox();
	const inputs = options.map((_, index) =>
		h('input', { type: multiple ? 'checkbox' : 'radio', name: 'choice', checked: index === recommended }),
	);
	const answer = async (): Promise<void> => {
		const chosen = inputs.flatMap(({ checked }, index) => (checked ? [index] : []));
		if (chosen.length === 0) throw new Error('Choose an answer, or send your own words as a comment.');
		await request('POST', 'answer', { question: id, choices: chosen });
	};
	return [
		h('strong', { dir: 'auto' }, renderInline(text)),
		options.map(({ label, description }, index) =>
			h('label', { class: 'choice' }, inputs[index], h('span', {}, label), h('span', { class: 'muted' }, description)),
		),
		problem.element,
		h(
			'div',
			{ class: 'actions' },
			button({}, () => problem.attempt(answer), 'Answer'),
		),
	];
}
