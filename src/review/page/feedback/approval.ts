// The dialog in which the user says yes. What it shows is fixed while it is open, and only that can be approved.
import { type Mode, modes } from '../../../plan/model.ts';
import { count, listSome } from '../../../system/words.ts';
import type { Approval, Comment } from '../../protocol.ts';
import { button, type Child, fill, h } from '../dom.ts';
import { renderInline } from '../markdown.ts';
import { go } from '../navigation.ts';
import { command, findingNote, problemBox, shapeText } from '../parts.ts';
import { request, state, watch } from '../store.ts';
import { allTypedIsKept } from './typed.ts';

const modeHelp: Record<Mode, [name: string, help: string]> = {
	'pre-planned': ['Pre-planned', 'The tasks run as written, in the order of their dependencies.'],
	'self-guided': ['Self-guided', 'One task works through the criteria and chooses its own steps.'],
};

export function approvalDialog(): { element: HTMLDialogElement; open: () => Promise<void> } {
	const title = h('h2', { id: 'approval-title' });
	const body = h('div', { class: 'dialog-body', tabindex: 0, autofocus: true });
	const problem = problemBox();
	const confirm = button({ class: 'primary' }, approve);
	const cancel = button({}, () => element.close(), 'Cancel');
	const footer = h(
		'footer',
		{},
		problem.element,
		h(
			'div',
			{ class: 'actions' },
			h('span', { class: 'muted grow' }, 'Nothing runs until you release the epic.'),
			cancel,
			confirm,
		),
	);
	const element = h('dialog', { class: 'approval', 'aria-labelledby': title.id }, title, body, footer);
	let revision = 0;
	let shown: (Approval & { mode: Mode | undefined }) | undefined;

	function refuseStale(): void {
		const since = revision;
		const showChanges = (): void => {
			element.close();
			go({ tab: 'changes', since });
		};
		confirm.disabled = true;
		fill(
			problem.element,
			`The plan has changed since revision ${since}, which can no longer be approved. `,
			button({}, showChanges, 'Read the changes'),
		);
	}

	async function load(mode?: Mode): Promise<void> {
		confirm.disabled = true;
		await problem.attempt(async () => {
			await allTypedIsKept();
			const approval = await request<Approval>('GET', mode ? `approval?mode=${mode}` : 'approval');
			if (approval.revision !== revision) return refuseStale();
			const { summary } = approval;
			shown = { ...approval, mode };
			fill(
				body,
				unsentWords(approval.unsent),
				summary.kind === 'create' && modeChoice(summary.mode, load),
				agreement(approval),
			);
			if (mode) body.querySelector<HTMLElement>(':checked')?.focus();
			confirm.disabled = summary.findings.some(({ severity }) => severity === 'error');
			if (confirm.disabled) throw new Error('A plan with errors cannot be approved.');
		});
	}

	async function approve(): Promise<void> {
		confirm.disabled = true;
		if (await problem.attempt(() => request('POST', 'approve', { token: shown?.token, mode: shown?.mode })))
			element.close();
	}

	watch(['plan'], () => element.open && state.plan?.revision !== revision && refuseStale());
	return {
		element,
		async open() {
			if (!state.plan) return;
			revision = state.plan.revision;
			fill(title, `Approve revision ${revision}?`);
			fill(confirm, state.plan.epic ? 'Apply the changes' : 'Create the epic, paused');
			fill(body);
			element.showModal();
			await load();
		},
	};
}

function unsentWords(comments: Comment[]): Child {
	return (
		comments.length > 0 &&
		h(
			'div',
			{ class: 'callout unseen' },
			h('strong', {}, `You have ${count(comments.length, 'comment')} that the planner has not seen.`),
			comments.map(({ text }) => h('p', { dir: 'auto' }, text)),
		)
	);
}

function modeChoice(current: Mode, choose: (mode: Mode) => Promise<void>): HTMLElement {
	const choices = modes.map((mode) => {
		const radio = h('input', { type: 'radio', name: 'mode', checked: mode === current });
		radio.addEventListener('change', () => void choose(mode));
		return h(
			'label',
			{ class: 'choice' },
			radio,
			h('strong', {}, modeHelp[mode][0]),
			h('span', { class: 'muted' }, modeHelp[mode][1]),
		);
	});
	return h('div', { class: 'modes', role: 'radiogroup', 'aria-label': 'Mode' }, choices);
}

/** The same facts as the terminal's preview. What is new leads, so that no long list hides it. */
function agreement({ summary, tried }: Approval): Child {
	const { kind, mode, waves, decisions, criteria, verify, findings, changes, removed_criteria } = summary;
	const row = (label: string, key: string | null, text: string, detail = ''): HTMLElement =>
		h(
			'li',
			{},
			h('span', { class: 'label' }, label),
			key && h('span', { class: 'key' }, key),
			h('span', { class: 'grow', dir: 'auto' }, text),
			h('span', { class: 'muted' }, detail),
		);
	const section = (heading: string, rows: HTMLElement[]): Child =>
		rows.length > 0 && [h('h3', {}, heading), h('ul', { class: 'rows' }, rows)];
	const decisionList = section(
		'Decisions to check',
		decisions.map((decision) => h('li', {}, h('span', { dir: 'auto' }, renderInline(decision)))),
	);
	const taskRows = (isKept: boolean): HTMLElement[] =>
		changes
			.filter(({ change }) => (change === 'keep') === isKept)
			.map(({ change, id, key, title, detail }) => row(change, key ?? id, title, detail));
	const changeList = section('Changes', [
		...taskRows(false),
		...criteria.flatMap(({ key, text, change }) => (change ? [row(change, key, text)] : [])),
		...removed_criteria.map((key) => row('cancel', key, '', 'no longer in the plan')),
		...(summary.reworded ? [row('update', null, 'The plan’s text')] : []),
		...taskRows(true),
	]);
	return [
		kind === 'update' && changeList,
		findings.length > 0 && [h('h3', {}, 'The check found'), findings.map(findingNote)],
		kind !== 'update' && decisionList,
		section('Fuel will run these commands to verify the work', [
			...verify.map((entry, index) =>
				h(
					'li',
					{},
					h('span', { class: 'grow' }, command(entry.command)),
					kind === 'update' && entry.is_new && h('span', { class: 'pill critical' }, 'New'),
					h(
						'span',
						{ class: 'muted' },
						`${listSome(entry.keys, 4)} · ${tried[index]?.replace('_as_it_should', '').replaceAll('_', ' ') ?? 'not tried'}`,
					),
				),
			),
			...summary.project_verify.map((text) =>
				h('li', {}, h('span', { class: 'grow' }, command(text)), h('span', { class: 'muted' }, 'every task')),
			),
		]),
		tried.includes(null) &&
			h('p', { class: 'muted' }, '/try in the terminal runs the plan’s commands on the current commit.'),
		h(
			'p',
			{},
			'The work lands on ',
			summary.branch ? ['its own branch, ', command(summary.branch)] : 'the branch that is checked out when it runs',
			'.',
		),
		kind === 'update'
			? decisionList
			: section(
					'Not created as open',
					changes.filter(({ detail }) => detail !== '').map(({ key, title, detail }) => row('', key, title, detail)),
				),
		mode === 'pre-planned'
			? section(
					shapeText(summary),
					waves.flatMap((wave, index) =>
						wave.map(({ key, title, after }, at) =>
							row(
								at === 0 ? `Wave ${index + 1}` : '',
								key,
								title,
								after.length > 0 ? `after ${listSome(after, 4)}` : '',
							),
						),
					),
				)
			: section(
					'One task, which works through these criteria',
					criteria.map(({ key, text, met }) => row('', key, text, met ? 'met' : '')),
				),
	];
}
