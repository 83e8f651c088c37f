import { button, type Child, fill, h } from './dom.ts';
import { go } from './navigation.ts';
import { statePill } from './parts.ts';
import { isLive, state, watch } from './store.ts';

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
				plan?.epic ? statePill(plan.epic.status) : h('span', { class: 'pill' }, 'Draft'),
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

/** Announces a new revision, an approval, and the end of the review. */
export function banner(): HTMLElement {
	const element = h('div', { class: 'banner', role: 'status' });
	let read: number | undefined;
	/** Null for a draft, and undefined until the plan has come. */
	let accepted: string | null | undefined;
	let news: Child;
	const dismiss = (): void => {
		read = state.plan?.revision;
		news = undefined;
		fill(element);
	};
	watch(['plan', 'hasEnded', 'isConnected'], () => {
		const { plan } = state;
		const isApproved = plan ? !plan.summary.changed : undefined;
		const since = read ?? plan?.revision;
		const close = button({ class: 'quiet', 'aria-label': 'Dismiss' }, dismiss, '✕');
		const showChanges = (): void => {
			go({ tab: 'changes', since });
			dismiss();
		};
		read = since;
		if (plan?.epic && isApproved && accepted !== undefined && accepted !== plan.epic.accepted) {
			read = plan.revision;
			news = [
				h(
					'span',
					{ class: 'grow' },
					h('strong', {}, 'Approved. '),
					`Epic ${plan.epic.id} is ${plan.epic.status}. Your terminal has the next step.`,
				),
				close,
			];
		} else if (plan && plan.revision !== since) {
			const change = h(
				'span',
				{ class: 'grow' },
				h('strong', {}, `Revision ${plan.revision} `),
				plan.revisions.at(-1)?.summary,
			);
			news = [change, button({}, showChanges, 'Read the changes'), close];
		}
		if (plan) accepted = plan.epic?.accepted ?? null;
		const outcome = plan?.epic && isApproved ? `Epic ${plan.epic.id} is ${plan.epic.status.replace('_', ' ')}. ` : '';
		const ending = state.hasEnded ? 'This review has ended. ' : 'Fuel does not answer. ';
		element.classList.toggle('ended', !isLive());
		fill(element, isLive() ? news : h('span', {}, h('strong', {}, ending), `${outcome}Carry on in your terminal.`));
	});
	return element;
}

export function restoreTheme(): void {
	document.documentElement.style.colorScheme = localStorage.getItem('theme') ?? '';
}

function switchTheme(): void {
	const current =
		localStorage.getItem('theme') ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
	localStorage.setItem('theme', current === 'dark' ? 'light' : 'dark');
	restoreTheme();
}
