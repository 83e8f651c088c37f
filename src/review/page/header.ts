import type { PlanView } from '../protocol.ts';
import { button, type Child, fill, h } from './dom.ts';
import { go } from './navigation.ts';
import { stateNames, statePill } from './parts.ts';
import { isLive, request, state, watch } from './store.ts';

const secondsInYear = 365 * 24 * 60 * 60;

export function header(openApproval: () => unknown, showKeys: () => void): HTMLElement {
	const names = h('div', { class: 'names grow' });
	const approve = button({ class: 'primary approve', disabled: true }, openApproval, 'Approve…');
	watch(['plan', 'talk', 'hasEnded', 'isConnected'], () => {
		const { plan, talk } = state;
		const title = plan?.summary.title || 'Untitled plan';
		document.title = `${title} · Fuel review`;
		const facts = plan && [`Revision ${plan.revision}`, plan.summary.mode, plan.summary.plan_file].join(' · ');
		fill(
			names,
			h(
				'div',
				{ class: 'title' },
				h('strong', { dir: 'auto' }, title),
				plan?.epic && isLive() ? statePill(plan.epic.status) : !plan?.epic && h('span', { class: 'pill' }, 'Draft'),
				plan?.epic &&
					plan.summary.changed &&
					h('span', { class: 'pill', 'data-state': 'paused' }, 'Changed since approval'),
			),
			h('div', { class: 'muted' }, facts),
		);
		const isApproved = plan?.summary.changed === false;
		fill(approve, isApproved ? 'Approved' : 'Approve…');
		approve.hidden = !talk.canApprove;
		approve.disabled = !plan || !talk.canApprove || isApproved || !isLive() || talk.isBusy || talk.obstacle !== null;
		approve.title = talk.obstacle ?? (talk.isBusy ? 'Wait until the planner has finished.' : '');
	});
	return h(
		'header',
		{},
		h('img', { src: 'icon.svg', alt: 'Fuel', width: 30, height: 30 }),
		names,
		button({ class: 'quiet keys', title: 'Keyboard shortcuts', 'aria-label': 'Keyboard shortcuts' }, showKeys, '?'),
		button(
			{ class: 'quiet', title: 'Light or dark', 'aria-label': 'Switch between light and dark' },
			switchTheme,
			h('span', { class: 'half-moon' }),
		),
		approve,
	);
}

/** Announces unread changes, an approval, and the end of the review. */
export function banner(): HTMLElement {
	const element = h('div', { class: 'banner', role: 'status' });
	/** Null for a draft, and undefined until the plan has come. */
	let accepted: string | null | undefined;
	let isJustApproved = false;
	let shown = '';

	function news({ revision, since, unread, epic }: PlanView): Child {
		const dismiss = (): void => {
			isJustApproved = false;
			render();
			// This banner says so when Fuel does not answer.
			request('POST', 'read', { revision }).catch(() => undefined);
		};
		const showChanges = (): void => {
			go({ tab: 'changes', since });
			dismiss();
		};
		const line = (lead: string, rest: string, action?: HTMLElement): Child => [
			h('span', { class: 'grow' }, h('strong', {}, lead), rest),
			action,
			button({ class: 'quiet', 'aria-label': 'Dismiss' }, dismiss, '✕'),
		];
		if (unread !== null)
			return line(
				`Revision ${revision}. `,
				`Since revision ${since}: ${unread}`,
				button({}, showChanges, 'Read the changes'),
			);
		if (!isJustApproved || !epic) return undefined;
		const next = epic.status === 'paused' ? ' Your terminal has the next step.' : '';
		return line('Approved. ', `Epic ${epic.id} is ${stateNames[epic.status].toLowerCase()}.${next}`);
	}

	function render(): void {
		const { plan } = state;
		// A button that is replaced between the press and the release takes no click.
		const source = JSON.stringify([plan?.revision, plan?.unread, plan?.epic, isJustApproved, isLive(), state.hasEnded]);
		if (source === shown) return;
		shown = source;
		// The page hears no more of the epic, so it does not name a status.
		const outcome = plan?.epic && !plan.summary.changed ? `The plan is approved as ${plan.epic.id}. ` : '';
		const ending = state.hasEnded ? 'This review has ended. ' : 'Fuel does not answer. ';
		element.classList.toggle('ended', !isLive());
		fill(
			element,
			isLive() ? plan && news(plan) : h('span', {}, h('strong', {}, ending), `${outcome}Carry on in your terminal.`),
		);
	}

	watch(['plan', 'hasEnded', 'isConnected'], () => {
		const { plan } = state;
		if (plan) {
			const now = plan.epic?.accepted ?? null;
			isJustApproved = !plan.summary.changed && (isJustApproved || (accepted !== undefined && accepted !== now));
			accepted = now;
		}
		render();
	});
	return element;
}

// A cookie, because each review has a port of its own, and with it a localStorage of its own.
export function restoreTheme(): void {
	document.documentElement.style.colorScheme = /\bfuel-theme=(light|dark)/.exec(document.cookie)?.[1] ?? '';
}

function switchTheme(): void {
	const { style } = document.documentElement;
	const isDark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
	style.colorScheme = isDark ? 'light' : 'dark';
	document.cookie = `fuel-theme=${style.colorScheme}; path=/; max-age=${secondsInYear}; samesite=strict`;
}
