// The review beside the plan: what was said, the comments that are not sent yet, and the button that sends them.
import { count } from '../../../system/words.ts';
import type { Comment, Message } from '../../protocol.ts';
import { editComment, saveComment } from './composer.ts';
import { button, type Child, fill, h } from '../dom.ts';
import { renderInline, renderMarkdown } from '../markdown.ts';
import { go } from '../navigation.ts';
import { emptyState, onSubmitKey, problemBox } from '../parts.ts';
import { keepTyped, onWholePlan, typedElsewhere } from './typed.ts';
import { openQuestion, questionBox } from './question.ts';
import { highlight, lineAt, quoteFinder } from './quotes.ts';
import { isLive, request, state, watch } from '../store.ts';

const storageKey = `note ${location.pathname}`;
const problem = problemBox();

/** `show` brings it into view where it is a sheet. */
export function sidebar(show: () => void): HTMLElement {
	const messages = h('div', { class: 'messages' });
	const status = h('div', { role: 'status' });
	const unsent = h('div', { class: 'unsent' });
	const unsaved = h('div', { class: 'unsent' });
	const advice = emptyState('No comments yet', [
		'Select text in the plan and press ',
		h('kbd', {}, 'c'),
		'. Your comments go to the planner together, when you send them.',
	]);
	const showQuestion = (): void => {
		show();
		isAtEnd = true;
	};
	const question = questionBox(showQuestion, (words) => setNote([note.value, words].filter(Boolean).join('\n')));
	const thread = h('div', { class: 'thread' }, messages, status, unsent, unsaved, question, advice);
	const note = h('textarea', {
		class: 'note',
		rows: 2,
		dir: 'auto',
		'aria-label': 'Comment on the whole plan',
		placeholder: 'Comment on the whole plan',
	});
	const sendButton = button({ class: 'send' }, send);
	const stored: Comment =
		JSON.parse(sessionStorage.getItem(storageKey) ?? 'null') ?? onWholePlan(crypto.randomUUID(), '');
	let isSending = false;
	let shownUnsaved = '';
	let isAtEnd = true;
	thread.addEventListener('scroll', () => {
		isAtEnd = thread.scrollHeight - thread.scrollTop - thread.clientHeight < 40;
	});

	async function send(): Promise<void> {
		if (sendButton.disabled) return;
		isSending = true;
		showButton();
		await problem.attempt(async () => {
			if (!(await saveComment())) return;
			if (note.value.trim() !== '') {
				await request('POST', 'comments', onWholePlan(crypto.randomUUID(), note.value));
				setNote('');
			}
			await request('POST', 'send');
		});
		isSending = false;
		showButton();
	}

	function showButton(): void {
		const amount = state.comments.length + Number(note.value.trim() !== '');
		fill(sendButton, amount > 0 ? `Send ${count(amount, 'comment')} to the planner` : 'Send to the planner');
		sendButton.disabled = amount === 0 || isSending || !isLive() || state.talk.obstacle !== null;
	}

	function setNote(text: string): void {
		if (note.value !== text) note.value = text;
		const typed = onWholePlan(stored.id, text);
		sessionStorage.setItem(storageKey, JSON.stringify(typed));
		keepTyped(typed);
		showButton();
	}

	if (stored.text !== '') setNote(stored.text);
	note.addEventListener('input', () => setNote(note.value));
	onSubmitKey(note, send);
	watch(['plan', 'comments'], () => fill(unsent, unsentComments()));
	watch(['typed'], () => {
		const texts = typedElsewhere();
		if (JSON.stringify(texts) === shownUnsaved) return;
		shownUnsaved = JSON.stringify(texts);
		fill(unsaved, texts.length > 0 && [h('h3', {}, 'Typed in another tab, and not saved'), texts.map(unsavedCard)]);
	});
	watch(['talk', 'hasEnded', 'isConnected'], () => {
		const { isBusy, obstacle } = state.talk;
		fill(messages, state.talk.messages.map(message));
		fill(
			status,
			isLive() && [
				isBusy && openQuestion() === null && h('p', { class: 'working' }, 'The planner is working'),
				obstacle !== null && h('p', { class: 'callout' }, h('strong', {}, 'For reading only'), renderInline(obstacle)),
			],
		);
		// A tall question shows from its top. Its button stays in sight.
		if (isAtEnd && question.querySelector('form')) question.scrollIntoView({ block: 'start' });
		else if (isAtEnd) thread.scrollTop = thread.scrollHeight;
	});
	watch(['comments'], () => unsent.lastElementChild?.scrollIntoView({ block: 'nearest' }));
	watch(['comments', 'typed', 'talk', 'hasEnded', 'isConnected'], () => {
		const { comments, talk } = state;
		advice.hidden = comments.length + typedElsewhere().length + talk.messages.length > 0 || talk.obstacle !== null;
		showButton();
	});
	return h(
		'aside',
		{ id: 'review', 'aria-label': 'Review' },
		thread,
		h('footer', {}, problem.element, note, sendButton),
	);
}

function message(entry: Message): HTMLElement {
	const isWaiting = entry.author === 'user' && entry.isWaiting;
	const fate = isLive() ? 'Not sent yet: waits for the planner to finish' : 'Not sent';
	const body =
		entry.author === 'user'
			? entry.comments.map(({ quote, text }, index) =>
					h(
						'div',
						{ class: 'sent' },
						quote !== '' && h('blockquote', { dir: 'auto' }, quote),
						h('p', { dir: 'auto' }, entry.comments.length > 1 && `${index + 1}. `, text),
					),
				)
			: h('div', { class: 'prose' }, renderMarkdown(entry.text));
	return h(
		'div',
		{ class: `message ${isWaiting ? 'waiting' : entry.author}` },
		h('h3', {}, isWaiting ? fate : { user: 'You', planner: 'Planner', fuel: 'Fuel' }[entry.author]),
		body,
	);
}

function unsentComments(): Child {
	const plan = document.querySelector('.document');
	const find = plan && state.comments.length > 0 ? quoteFinder(plan) : undefined;
	const ranges = state.comments.map((comment) => find?.(comment));
	highlight(
		'commented',
		ranges.filter((range) => range !== undefined),
	);
	return (
		state.comments.length > 0 && [
			h('h3', {}, 'Not sent yet'),
			state.comments.map((comment, index) => commentCard(comment, ranges[index])),
		]
	);
}

function unsavedCard(typed: Comment): HTMLElement {
	const discard = (): Promise<unknown> => request('POST', 'typed', { ...typed, text: '' });
	// Under an id of its own, unless it is an edit of a saved comment: the other tab may go on typing.
	const id = state.comments.some((comment) => comment.id === typed.id) ? typed.id : crypto.randomUUID();
	const save = (): Promise<unknown> => request('POST', 'comments', { ...typed, id }).then(discard);
	return h(
		'div',
		{ class: 'comment' },
		typed.quote !== '' && h('blockquote', { dir: 'auto' }, typed.quote),
		h('p', { dir: 'auto' }, typed.text),
		h(
			'div',
			{ class: 'actions' },
			h('span', { class: 'grow' }),
			button({ class: 'quiet' }, () => problem.attempt(save), 'Save as a comment'),
			button({ class: 'quiet' }, () => problem.attempt(discard), 'Discard'),
		),
	);
}

function commentCard(comment: Comment, range: Range | undefined): HTMLElement {
	const { id, quote, text, revision } = comment;
	const isCurrent = revision === state.plan?.revision;
	const found = range && lineAt(range.startContainer, range.startOffset);
	const line = isCurrent ? comment.line : found;
	const card: HTMLElement = h(
		'div',
		{ class: 'comment' },
		quote !== '' && h('blockquote', { dir: 'auto' }, quote),
		h('p', { dir: 'auto' }, text),
		h(
			'div',
			{ class: 'actions' },
			line
				? button({ class: 'quiet' }, () => go({ tab: 'plan', line }), `Line ${line}`)
				: h('span', { class: 'muted' }, comment.line === null ? 'Whole plan' : `Text of revision ${revision}`),
			h('span', { class: 'grow' }),
			button({ class: 'quiet' }, () => editComment(comment, card.getBoundingClientRect()), 'Edit'),
			button({ class: 'quiet' }, () => problem.attempt(() => request('DELETE', `comments/${id}`)), 'Delete'),
		),
	);
	return card;
}
