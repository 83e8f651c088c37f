import { expect, test } from 'vitest';
import { readAnswer } from '../../src/terminal/chat/typed-lines.ts';

const question = (kind, labels = [], more = {}) => ({
	kind,
	options: labels.map((label) => ({ label, description: '' })),
	recommended: labels.length > 0 ? 0 : null,
	multiple: false,
	...more,
});
const questions = {
	create: question('create'),
	mode: question('mode', ['self-guided', 'pre-planned']),
	quit: question('quit', ['Keep', 'Discard']),
	planner: question('planner', ['By key (Recommended)', 'No', '1']),
	critique: question('critique', ['T1', 'T2', 'T3'], { multiple: true, recommended: null }),
};

test.each([
	['create', ' YES ', { yes: true }],
	['create', '', { yes: false }],
	['create', 'yes please', { text: 'yes please' }],
	['create', 'ｙｅｓ', { yes: true }],
	['create', 'Ｎ', { yes: false }],
	['create', 'ＡＰＩも', { text: 'ＡＰＩも' }],
	['mode', '２', { choices: [1] }],
	['mode', '３', { choices: [] }],
	['quit', 'ｄ', { choices: [1] }],
	['critique', '１、２，３', { choices: [0, 1, 2] }],
	['critique', 'ｎｏｎｅ', { choices: [] }],
	['mode', '', { choices: [0] }],
	['mode', 'Preplanned', { choices: [1] }],
	['mode', '3', { choices: [] }],
	['mode', 'yes', { choices: [] }],
	['quit', 'd', { choices: [1] }],
	['planner', 'by key', { choices: [0] }],
	['planner', 'no', { choices: [1] }],
	['planner', '1', { choices: [2] }],
	['planner', '4', { text: '4' }],
	['critique', '3, 1 3', { choices: [2, 0] }],
	['critique', 'all', { choices: [0, 1, 2] }],
	['critique', 'none', { choices: [] }],
	['critique', '1 but keep T3', { text: '1 but keep T3' }],
])('at the %s question, %j means %j', (kind, line, answer) => {
	expect(readAnswer(questions[kind], line)).toEqual(answer);
});
