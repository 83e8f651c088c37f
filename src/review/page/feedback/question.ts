// What the conversation is waiting for. Only the planner's own questions are answered here.
import type { Question } from '../../../session/events.ts';
import { type Child, fill, h, isComposing } from '../dom.ts';
import { renderInline } from '../markdown.ts';
import { problemBox } from '../parts.ts';
import { isLive, request, state, watch } from '../store.ts';
import { keepTyped, onWholePlan } from './typed.ts';

/** An answer as far as it has been given. It outlasts a reload. */
interface Draft {
	question: number;
	typedId: string;
	words: string;
	ticked: boolean[];
	/** The choices that the user has ticked or cleared. */
	touched: number[];
}

const storageKey = `answer ${location.pathname}`;

export function openQuestion(): Question | null {
	return isLive() ? state.talk.question : null;
}

/** `onShown` makes room for a question. `onLeft` gets own words that were typed for one that has gone. */
export function questionBox(onShown: () => void, onLeft: (words: string) => void): HTMLElement {
	// It holds the focus from one question to the next.
	const element = h('div', { class: 'question', role: 'status', tabindex: -1 });
	let shown: { id: number; takeWords?: () => string } | undefined;
	watch(['talk', 'hasEnded', 'isConnected'], () => {
		// Some browsers cut the connection before a reload, which must not take the answer away.
		const question = state.talk.question?.kind === 'planner' && !state.hasEnded ? state.talk.question : openQuestion();
		if (question?.id === shown?.id) return;
		const hadFocus = element.contains(document.activeElement);
		const left = shown?.takeWords?.();
		if (left) onLeft(left);
		const asked = question?.kind === 'planner' ? answerForm(question) : undefined;
		shown = question ? { id: question.id, takeWords: asked?.takeWords } : undefined;
		fill(element, question && h('div', { class: 'callout' }, asked?.form ?? noticeOf(question)));
		if (asked) onShown();
		if (hadFocus) (element.querySelector<HTMLElement>(':checked') ?? element.querySelector('input') ?? element).focus();
	});
	return element;
}

function noticeOf(question: Question): Child {
	if (['mode', 'create', 'apply'].includes(question.kind))
		return [h('strong', {}, 'Ready for your decision'), 'Approve the plan, or send more comments.'];
	return [h('strong', {}, 'Answer in your terminal'), renderInline(question.text)];
}

function answerForm({ id, text, options, multiple, recommended }: Question): {
	form: HTMLElement;
	takeWords: () => string;
} {
	const problem = problemBox();
	const stored: Draft | null = JSON.parse(sessionStorage.getItem(storageKey) ?? 'null');
	const draft = stored?.question === id ? stored : undefined;
	const inputs = options.map((_, index) =>
		h('input', {
			type: multiple ? 'checkbox' : 'radio',
			name: 'choice',
			checked: draft?.ticked[index] ?? index === recommended,
		}),
	);
	const label = 'In your own words';
	const words = h('input', { type: 'text', class: 'grow', dir: 'auto', 'aria-label': label, placeholder: label });
	const submit = h('button', { type: 'submit', class: 'primary' }, 'Answer');
	const form = h(
		'form',
		{},
		h('strong', { dir: 'auto' }, renderInline(text)),
		options.map(({ label: name, description }, index) =>
			h('label', { class: 'choice' }, inputs[index], h('span', {}, name), h('span', { class: 'muted' }, description)),
		),
		h('div', { class: 'answer' }, problem.element, h('div', { class: 'actions' }, words, submit)),
	);
	const typedId = draft?.typedId ?? crypto.randomUUID();
	const touched = new Set(draft?.touched);
	let isSent = false;

	function remember(): void {
		const ticked = inputs.map(({ checked }) => checked);
		const now: Draft = { question: id, typedId, words: words.value, ticked, touched: [...touched] };
		sessionStorage.setItem(storageKey, JSON.stringify(now));
		keepTyped(onWholePlan(typedId, words.value));
	}

	// The recommendation is no part of an answer that the user gives in another way.
	function dropRecommendation(): void {
		if (touched.size === 0) for (const input of inputs) input.checked = false;
	}

	async function answer(): Promise<void> {
		const choices = inputs.flatMap(({ checked }, index) => (checked ? [index] : []));
		if (choices.length === 0 && words.value.trim() === '') throw new Error('Choose an answer, or write your own.');
		await request('POST', 'answer', { question: id, choices, words: words.value });
	}

	words.value = draft?.words ?? '';
	if (draft) remember();
	for (const [index, input] of inputs.entries()) input.addEventListener('click', () => touched.add(index));
	words.addEventListener('input', dropRecommendation);
	form.addEventListener('input', remember);
	// The second click of a double click, or a key that is held, would answer the next question unseen.
	submit.addEventListener('click', (event) => event.detail > 1 && event.preventDefault());
	form.addEventListener('keydown', (event) => {
		if (event.key !== 'Enter' || isComposing(event)) return;
		event.preventDefault();
		if (event.repeat) return;
		const focused = inputs.find((input, index) => input === event.target && !touched.has(index));
		if (focused) {
			dropRecommendation();
			focused.checked = true;
		}
		form.requestSubmit();
	});
	form.addEventListener('submit', (event) => {
		event.preventDefault();
		if (isSent) return;
		isSent = true;
		void problem.attempt(answer).then((didWork) => (isSent = didWork));
	});
	return {
		form,
		takeWords() {
			keepTyped(onWholePlan(typedId, ''));
			return isSent ? '' : words.value.trim();
		},
	};
}
