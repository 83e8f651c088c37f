import { describe, expect, test } from 'vitest';
import { apply } from '../../src/run/core/apply.ts';
import { wordingOf } from '../../src/run/core/criteria.ts';
import { deliveryOf } from '../../src/run/core/delivery.ts';
import { afterRefusal, next } from '../../src/run/core/next.ts';
import { freshProgress } from '../../src/run/core/progress.ts';

const at = (tip, base = 'base') => ({ base, tip, discoveries: [] });
const proof = (level) => ({ level, note: 'seen' });
const evidence = (level, more) => ({ proof: proof(level), byCommand: { own: proof(level) }, ...more });
const criterion = (key, verify = [], met = false) => ({ key, text: key, description: '', verify, met });
const task = {
	id: 'f-1',
	title: 'Task',
	description: '',
	status: 'in_progress',
	verify: ['own'],
	covers: [],
	files: [],
};
const facts = Object.freeze({
	task,
	merges: null,
	criteria: [],
	unfinished: [],
	messages: [],
	outputs: {},
	projectChecks: [],
	usedUp: { task: {}, command: {} },
	enforcesProof: true,
	today: '2030-01-02',
});
const checked = {
	tip: 'b',
	wordings: { TASK: 'Task\n' },
	undecided: {},
	caveats: [],
	commands: ['own'],
	unrunnable: [],
	failed: [],
	stillFailing: [],
	evidence: evidence('proven'),
};
const between = { ...freshProgress('main'), work: at('a'), isCaughtUp: true, baseline: 'base' };
const working = {
	...between,
	next: 'do',
	iteration: 2,
	work: at('b'),
	before: at('a'),
	planned: wordingOf(facts),
	heard: 0,
};
const closed = { ...working, next: 'land', checked };
const committed = { ...closed, committed: 'b' };
const seen = (change, progress = committed) => ({ ...progress, checked: { ...checked, ...change } });
const used = (whose, need) => ({ usedUp: { task: {}, command: {}, [whose]: { iteration: 'it', [need]: 'it' } } });
const having = (change) => ({ task: { ...task, ...change } });
const goal = { ...having({ plan_key: 'GOAL', verify: [] }), criteria: [criterion('AC1', [], true), criterion('AC2')] };
const told = { messages: [{ text: 'Use the clock' }] };

function nameOf({ type, role, result }) {
	const { status, stopReason } = result?.ending ?? {};
	return [role ?? status ?? result?.type ?? type, stopReason, result?.criterion].filter(Boolean).join(' ');
}

describe('next', () => {
	// Each row: the progress, what differs in the facts, and the action or the ending.
	test.each([
		['an iteration begins on the latest commit', { ...between, isCaughtUp: false }, {}, 'catch_up'],
		['another base needs its own baseline', { ...between, baseline: 'older' }, {}, 'check_base'],
		[
			"the base is doubted when only the project's checks fail",
			seen({ failed: ['all'] }, between),
			{ projectChecks: ['all'] },
			'check_base',
		],
		[
			"and not when the task's own fail too",
			seen({ failed: ['own', 'all'] }, between),
			{ projectChecks: ['all'] },
			'iteration_began',
		],
		['then the iteration begins', between, {}, 'iteration_began'],
		['a self-guided task takes its first unmet criterion', between, goal, 'iteration_began AC2'],
		['no iteration begins past the budget', between, used('task', 'iteration'), 'stop budget_exceeded'],
		[
			"the command's budget leaves the task ready",
			between,
			used('command', 'iteration'),
			'interrupted budget_exceeded',
		],
		[
			'a check that never ran is named',
			seen({ unrunnable: ['x'] }, between),
			used('task', 'iteration'),
			'stop verify_missing',
		],
		['the last iteration is finished', working, used('task', 'iteration'), 'do'],
		['no step is taken past the budget', working, used('task', 'step'), 'stop budget_exceeded'],
		['a reworded task is planned again', working, having({ title: 'Other' }), 'reworded'],
		['the do step hears a message by itself', working, told, 'do'],
		['a later message goes back to it', closed, told, 'told'],
		['an answer does not', committed, { messages: [{ text: 'Yes', question: 'May I?' }] }, 'prepared'],
		['a signal interrupts', working, { isStopping: true }, 'interrupted'],
		['a paused epic interrupts', closed, { isEpicPaused: true }, 'interrupted'],
		['a paused task interrupts', working, having({ status: 'paused' }), 'interrupted'],
		['a reopened task interrupts', working, having({ status: 'open' }), 'interrupted'],
		['a cancelled task is abandoned', closed, having({ status: 'cancelled' }), 'abandoned'],
		['`fuel land` calls no model', working, { isByHand: true }, 'interrupted'],

		['a landing catches up first', { ...closed, isCaughtUp: false }, {}, 'catch_up'],
		[
			'and again when a criterion has become due',
			{ ...committed, deferred: ['AC1'] },
			{ criteria: [criterion('AC1', ['x'])] },
			'catch_up',
		],
		[
			'a new criterion with a command is checked by that',
			committed,
			{ criteria: [criterion('AC1', ['x'])] },
			'recheck',
		],
		['one without goes to the check step', committed, { criteria: [criterion('AC1')] }, 'unjudged'],
		['so does new wording', committed, having({ description: 'More' }), 'unjudged'],
		["and the user's commit", seen({ evidence: null }), {}, 'unjudged'],
		['which `fuel land` proves with no model', seen({ evidence: null }), { isByHand: true }, 'recheck'],
		['evidence belongs to one commit', seen({ tip: 'older' }), {}, 'recheck'],
		['checked work is committed', closed, {}, 'commit'],
		['a landing needs no dollars', committed, used('task', 'step'), 'prepared'],
		['the delivery is stored before the branch moves', { ...committed, delivery: {} }, {}, 'deliver'],
		['--review holds the finished commit', committed, { holdsAll: true }, 'review'],
		['no proof goes back once', seen({ evidence: evidence('none') }, closed), {}, 'unproven'],
		['and then waits', { ...seen({ evidence: evidence('none') }), wasUnproven: true }, {}, 'review verify_missing'],
		[
			'at once with no iteration left',
			seen({ evidence: evidence('none') }),
			used('task', 'iteration'),
			'review verify_missing',
		],
		[
			'or with unapproved changes to tests',
			seen({ evidence: evidence('none', { unapprovedDiff: '+' }) }),
			{},
			'review verify_missing',
		],
		['unless proofs are only reported', seen({ evidence: evidence('none') }), { enforcesProof: false }, 'prepared'],
		['or the user lands it', seen({ evidence: evidence('none') }), { isByHand: true }, 'prepared'],
		[
			'a task that could not be judged waits',
			seen({ undecided: { TASK: 'No browser.' } }),
			{},
			'review verify_missing',
		],
		["an epic's criterion does not hold it", seen({ undecided: { AC1: 'No browser.' } }), {}, 'prepared'],
	])('%s', (_, progress, change, expected) => {
		expect(nameOf(next(progress, { ...facts, ...change }))).toBe(expected);
	});

	test.each([
		["a hook's refusal goes back", null, {}, 'refused'],
		['again after a change', 'earlier', {}, 'refused'],
		['but not after none', 'same', {}, 'review'],
		['nor with no iteration left', null, used('task', 'iteration'), 'review'],
		['nor for `fuel land`', null, { isByHand: true }, 'review'],
	])('%s', (_, refused, change, expected) => {
		expect(nameOf({ result: afterRefusal({ ...closed, refused }, { ...facts, ...change }, 'same', 'No.') })).toBe(
			expected,
		);
	});
});

describe('apply', () => {
	const now = Object.freeze({ ...seen({ failed: ['own'] }, working), next: 'act', conflicts: ['x'] });
	const delivery = { commit: 'c0ffee1234', closesTask: true, isVerified: true };
	const landed = { ...freshProgress('main'), iteration: 2, work: at('c0ffee1234', 'c0ffee1234') };
	const stop = { status: 'stop', stopReason: 'replan_required', message: 'No.' };
	const failed = { before: null, isCaughtUp: false, failedBefore: ['own'] };
	const sentBack = { next: 'plan', before: null, checked: null };
	const unknown = { isCaughtUp: false, baseline: null };
	const usersWork = { work: at('mine'), before: at('mine'), checked: { ...now.checked, evidence: null } };
	const decided = (decision, work = now.work) => ({ type: 'decided', decision, work });
	const combined = (work, more) => ({ type: 'combined', target: 'main', work, conflicts: [], deferred: [], ...more });

	// Each row: the result, what changes, and the ending.
	test.each([
		['a run that goes on knows nothing of the base', { type: 'adopted', target: 'main', work: at('b') }, unknown],
		[
			"the user's commit survives a rollback, and has no evidence",
			{ type: 'adopted', target: 'main', work: at('mine') },
			{ ...unknown, ...usersWork },
		],
		['also when it comes during the run', combined(at('mine'), { hasUserCommits: true }), usersWork],
		[
			'a deleted branch starts with a plan',
			{ type: 'adopted', target: 'next', work: at('mine'), wasDeleted: true },
			{ ...unknown, ...usersWork, next: 'plan', target: 'next' },
		],
		['a clean rebase keeps the place', combined(at('c', 'new')), { work: at('c', 'new') }],
		[
			'a conflict starts an iteration',
			combined(at('c'), { conflicts: ['x', 'y'] }),
			{ ...sentBack, work: at('c'), conflicts: ['x', 'y'] },
		],
		[
			'stale files need a planner',
			{ type: 'base_checked', failing: ['lint'], isStale: true },
			{ failingOnBase: ['lint'], needsPlanner: true, checked },
		],
		[
			'an iteration remembers the work that it found',
			{ type: 'iteration_began', criterion: null },
			{ iteration: 3, before: at('b'), checked: null },
		],
		[
			'another criterion needs a plan',
			{ type: 'iteration_began', criterion: 'AC2' },
			{ next: 'plan', criterion: 'AC2', iteration: 3, before: at('b'), checked: null },
		],
		['a reworded task is planned again', { type: 'reworded' }, { next: 'plan' }],
		['plan leads to do', { type: 'planned', wording: 'new' }, { next: 'do', planned: 'new' }],
		['do leads to check', { type: 'worked', work: at('c'), heard: 1 }, { next: 'check', work: at('c'), heard: 1 }],
		['a message costs no iteration', { type: 'told' }, { next: 'do', checked: null }],
		['nor do gaps', { type: 'gaps_found' }, { next: 'do', checked: null, hadGaps: true }],
		['an answer goes on where the question was asked', { type: 'answered' }, {}],
		[
			'check leads to act',
			{ type: 'checked', checked, counterexamples: ['one'] },
			{ checked, counterexamples: ['one'] },
		],
		['close lands', decided('close'), { next: 'land', isCaughtUp: false }],
		[
			'continue keeps the plan, and no note',
			decided('continue', { ...at('b'), discoveries: ['A note'] }),
			{ ...failed, next: 'do' },
		],
		['replan keeps the work', decided('replan'), { ...failed, next: 'plan', needsPlanner: true }],
		[
			'rollback keeps neither',
			decided('rollback', at('undone')),
			{ ...failed, next: 'plan', needsPlanner: true, work: at('undone') },
		],
		[
			'work without a proof needs a planner',
			{ type: 'unproven' },
			{ ...sentBack, wasUnproven: true, needsPlanner: true },
		],
		['what is unjudged is checked in the same iteration', { type: 'unjudged' }, { next: 'check' }],
		['a refused commit starts an iteration', { type: 'refused', attempt: 'b' }, { ...sentBack, refused: 'b' }],
		[
			'a commit of the same files keeps their evidence',
			{ type: 'committed', commit: 'c' },
			{ work: at('c'), committed: 'c', checked: { ...now.checked, tip: 'c' } },
		],
		[
			'one that a hook changed does not',
			{ type: 'committed', commit: 'c', isChangedByHook: true },
			{ work: at('c'), committed: 'c' },
		],
		['a delivery is kept until it lands', { type: 'prepared', delivery }, { delivery }],
		['an overtaken landing catches up again', { type: 'overtaken' }, { isCaughtUp: false }],
		['a landed criterion starts the next', { type: 'landed', delivery: { ...delivery, closesTask: false } }, landed],
		[
			'a landed task ends',
			{ type: 'landed', delivery },
			landed,
			{ status: 'landed', message: 'Landed on main as c0ffee1.' },
		],
		['a stop keeps the work', { type: 'ended', ending: stop, work: at('c') }, { work: at('c') }, stop],
	])('%s', (_, result, change, ...[ending]) => {
		expect(apply(now, result)).toEqual({ progress: { ...now, ...change }, ending });
	});
});

test('a criterion has the evidence of its own commands, and one that could not be judged stays unmet', () => {
	const criteria = [criterion('AC1', ['own']), criterion('AC2', ['other']), criterion('AC3'), criterion('AC4')];
	const progress = seen({ undecided: { AC4: 'No browser.' }, caveats: ['It is slow.'] });

	const { met, caveats } = deliveryOf(progress, { ...facts, criteria });

	expect(Object.entries(met).map(([key, { level }]) => `${key} ${level}`)).toEqual([
		'AC1 proven',
		'AC2 reviewed',
		'AC3 reviewed',
	]);
	expect(caveats).toEqual(['It is slow.', 'AC4 could not be judged: No browser.']);
});
