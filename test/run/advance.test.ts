import { expect, test } from 'vitest';
import { advance } from '../../src/run/loop.ts';
import { freshProgress } from '../../src/run/progress.ts';

const at = (tip, base = 'base') => ({ base, tip, discoveries: [] });
const checked = { tip: 'b', criteria: ['TASK'], commands: ['npm test'], unrunnable: [], failed: ['npm test'] };
const now = Object.freeze({
	...freshProgress('main'),
	next: 'act',
	iteration: 2,
	work: at('b'),
	before: at('a'),
	planned: 'wording',
	checked,
	conflicts: ['x'],
});
const delivery = { commit: 'c0ffee1234', closesTask: true, isVerified: true };
const landed = { ...freshProgress('main'), iteration: 2, work: at('c0ffee1234', 'c0ffee1234') };
const stopped = { status: 'stop', stopReason: 'replan_required', message: 'No.' };
const failed = { before: null, failedBefore: ['npm test'] };
const decided = (decision, work = now.work) => ({ type: 'decided', decision, work });

// Each row: what happened, what changes, and the ending.
test.each([
	['an untouched branch changes nothing', { type: 'adopted', target: 'main', work: at('b') }, {}],
	[
		"the user's commit on the branch survives a rollback",
		{ type: 'adopted', target: 'main', work: at('mine') },
		{ work: at('mine'), before: at('mine') },
	],
	[
		'a deleted branch starts with a plan',
		{ type: 'adopted', target: 'next', work: at('base'), wasDeleted: true },
		{ next: 'plan', target: 'next', work: at('base'), before: at('base') },
	],
	[
		'a clean rebase keeps the place',
		{ type: 'combined', target: 'main', work: at('c', 'new'), conflicts: [] },
		{ work: at('c', 'new') },
	],
	[
		'a conflict starts an iteration',
		{ type: 'combined', target: 'main', work: at('c', 'new'), conflicts: ['x', 'y'] },
		{ next: 'plan', work: at('c', 'new'), conflicts: ['x', 'y'], before: null, checked: null },
	],
	[
		'an iteration remembers the work that it found',
		{ type: 'iteration_began', deferred: [], criterion: null },
		{ iteration: 3, before: at('b'), checked: null },
	],
	[
		'another criterion needs a plan',
		{ type: 'iteration_began', deferred: [], criterion: 'AC2' },
		{ next: 'plan', criterion: 'AC2', iteration: 3, before: at('b'), checked: null },
	],
	['a reworded task is planned again', { type: 'reworded' }, { next: 'plan' }],
	['plan leads to do', { type: 'planned', wording: 'new' }, { next: 'do', planned: 'new' }],
	['do leads to check', { type: 'worked', work: at('c'), heard: 1 }, { next: 'check', work: at('c'), heard: 1 }],
	['a message goes to the do step of the same iteration', { type: 'told' }, { next: 'do', checked: null }],
	['an answer goes on where the question was asked', { type: 'answered' }, {}],
	[
		'work without a proof needs a model to plan a check',
		{ type: 'unproven' },
		{ next: 'plan', before: null, checked: null, wasUnproven: true, needsPlanner: true },
	],
	['check leads to act', { type: 'checked', checked: { tip: 'c' } }, { next: 'act', checked: { tip: 'c' } }],
	['close lands', decided('close'), { next: 'land' }],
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
	['a criterion that became due is checked in the same iteration', { type: 'unjudged' }, { next: 'check' }],
	['a refused commit starts an iteration', { type: 'refused' }, { next: 'plan', before: null, checked: null }],
	['a delivery is kept until it lands', { type: 'prepared', delivery }, { delivery }],
	['a landed criterion starts the next', { type: 'landed', delivery: { ...delivery, closesTask: false } }, landed],
	[
		'a landed task ends',
		{ type: 'landed', delivery },
		landed,
		{ status: 'landed', message: 'Landed on main as c0ffee1.' },
	],
	['a stop keeps the work', { type: 'ended', ending: stopped, work: at('c') }, { work: at('c') }, stopped],
])('%s', (_, happened, change, ...[ending]) => {
	expect(advance(now, happened)).toEqual({ progress: { ...now, ...change }, ending });
});
