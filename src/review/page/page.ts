import { approvalDialog } from './feedback/approval.ts';
import { changesView } from './views/changes.ts';
import { commentButtons } from './feedback/comment-buttons.ts';
import { composer, restoreComment } from './feedback/composer.ts';
import { criteriaView } from './views/criteria.ts';
import { button, fill, h } from './dom.ts';
import { GraphView } from './graph/view.ts';
import { banner, header, restoreTheme } from './header.ts';
import { shortcuts } from './keys.ts';
import { go, onGo, type Tab, tabs, type View } from './navigation.ts';
import { planView } from './views/plan.ts';
import { openQuestion } from './feedback/question.ts';
import { sidebar } from './feedback/sidebar.ts';
import { connect, state, watch } from './store.ts';

const labels: Record<Tab, string> = { plan: 'Plan', graph: 'Graph', criteria: 'Criteria', changes: 'Changes' };
const views: Record<Tab, View> = {
	plan: planView(),
	graph: new GraphView(),
	criteria: criteriaView(),
	changes: changesView(),
};
const tabButtons = tabs.map((tab) =>
	button({ role: 'tab', 'aria-controls': `${tab}-panel` }, () => go({ tab }), labels[tab]),
);
const tabList = h('div', { role: 'tablist', 'aria-label': 'Views' }, tabButtons);
// In a narrow window the review is a sheet that this button opens.
const reviewButton = button({ class: 'review-toggle', 'aria-controls': 'review', 'aria-expanded': 'false' }, () =>
	showReview(reviewButton.ariaExpanded !== 'true'),
);
const approval = approvalDialog();
const keysDialog = shortcuts(() => showReview(true));
let current: Tab = tabs.find((tab) => location.hash === `#${tab}`) ?? 'plan';

function showReview(isShown: boolean): void {
	reviewButton.ariaExpanded = String(isShown);
	document.body.classList.toggle('reviewing', isShown);
}

onGo((place) => {
	current = place.tab;
	history.replaceState(null, '', `#${current}`);
	for (const [index, tab] of tabs.entries()) {
		Object.assign(views[tab].element, {
			id: `${tab}-panel`,
			role: 'tabpanel',
			ariaLabel: labels[tab],
			hidden: tab !== current,
		});
		Object.assign(tabButtons[index] ?? {}, {
			ariaSelected: String(tab === current),
			tabIndex: tab === current ? 0 : -1,
		});
	}
	showReview(false);
	views[current].show?.(place);
});
tabList.addEventListener('keydown', ({ key }) => {
	const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[key];
	const next = step === undefined ? undefined : tabButtons[(tabs.indexOf(current) + step) % tabs.length];
	next?.focus();
	next?.click();
});
watch(['comments', 'talk', 'hasEnded', 'isConnected'], () => {
	const isAsking = openQuestion()?.kind === 'planner';
	reviewButton.classList.toggle('primary', isAsking);
	fill(
		reviewButton,
		isAsking ? 'Question' : 'Comments ',
		!isAsking && state.comments.length > 0 && h('span', { class: 'amount' }, String(state.comments.length)),
	);
});

restoreTheme();
fill(
	document.body,
	header(approval.open, () => keysDialog.showModal()),
	h('nav', { class: 'tabs' }, tabList, reviewButton),
	banner(),
	h(
		'main',
		{},
		tabs.map((tab) => views[tab].element),
	),
	sidebar(() => showReview(true)),
	commentButtons(),
	composer,
	approval.element,
	keysDialog,
);
go({ tab: current });
restoreComment();
connect();
