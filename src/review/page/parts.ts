// Small pieces that several views share.
import type { Finding } from '../../plan/model.ts';
import { errorMessage } from '../../system/errors.ts';
import { count } from '../../system/words.ts';
import type { AcceptanceSummary } from '../../tracker/accept/summary.ts';
import type { TaskState } from '../protocol.ts';
import { button, type Child, fill, h, isComposing } from './dom.ts';
import { go } from './navigation.ts';

export const stateNames: Record<TaskState | 'met' | 'open', string> = {
	planned: 'Planned',
	waiting: 'Waiting',
	ready: 'Ready',
	open: 'Open',
	paused: 'Paused',
	in_progress: 'In progress',
	review: 'Being checked',
	failed: 'Failed',
	done: 'Done',
	met: 'Met',
	cancelled: 'Cancelled',
};

export function statePill(state: keyof typeof stateNames): HTMLElement {
	return h('span', { class: 'pill', 'data-state': state }, stateNames[state]);
}

export function keyLink(key: string, line: number): HTMLElement {
	return button({ class: 'key', title: `Go to ${key} in the plan` }, () => go({ tab: 'plan', line }), key);
}

export function findingNote({ severity, line, message }: Finding): HTMLElement {
	return h(
		'div',
		{ class: `finding aside ${severity}` },
		h('strong', {}, severity === 'error' ? 'Error' : 'Warning'),
		h('span', {}, message),
		h('span', { class: 'where' }, `line ${line}`),
	);
}

export function command(text: string): HTMLElement {
	return h('code', { class: 'command', dir: 'ltr' }, text);
}

export function shapeText({ waves, parallelism }: AcceptanceSummary): string {
	return `${count(waves.flat().length, 'task')} to do, in ${count(waves.length, 'wave')}, up to ${parallelism} at once`;
}

export function emptyState(title: string, advice: Child): HTMLElement {
	return h('div', { class: 'empty' }, h('strong', {}, title), h('p', {}, advice));
}

/** A place for what went wrong. `attempt` says whether the action worked. */
export function problemBox(): { element: HTMLElement; attempt(action: () => Promise<unknown>): Promise<boolean> } {
	const element = h('p', { class: 'problem', role: 'alert' });
	return {
		element,
		async attempt(action) {
			fill(element);
			try {
				await action();
				return true;
			} catch (error) {
				fill(element, errorMessage(error));
				return false;
			}
		},
	};
}

export function onSubmitKey(field: HTMLElement, submit: () => unknown): void {
	field.addEventListener('keydown', (event) => {
		if (event.key !== 'Enter' || isComposing(event) || !(event.ctrlKey || event.metaKey)) return;
		event.preventDefault();
		submit();
	});
}
