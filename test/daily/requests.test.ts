import { expect, test } from 'vitest';
import { userWords } from '../../src/session/draft/excerpts.ts';
import { excerpt } from '../../src/system/telling-lines.ts';

test.for([
	['tests/test_a.py ....F..s                [ 42%]', 'left out'],
	['.                  [100%]', 'left out'],
	['..E.....\r', 'left out'],
	['  ····x··', 'left out'],
	['...F..      6 / 12 ( 50%)', 'left out'],
	['...', 'kept'],
	['FFFF', 'kept'],
	['Loading....', 'kept'],
	['FAILED tests/test_a.py::test_b [ 42%]', 'kept'],
])('the line "%s" of a runner is %s', ([line, fate]) => {
	expect(excerpt(`a\n${line}\nb`, 1000)).toBe(fate === 'kept' ? `a\n${line}\nb` : 'a\nb');
});

test.for([
	{ text: 'Why is src/a.ts in T2?', keptPlan: true, reply: 'It imports the bucket.', fate: 'left out' },
	{ text: 'Can you add logs?', keptPlan: false, reply: 'Added.', fate: 'kept' },
	{ text: 'Can you add logs?', keptPlan: true, reply: 'To which file?', fate: 'kept' },
	{ text: 'It must log. Does it?', keptPlan: true, reply: 'It does.', fate: 'kept' },
])('"$text" is $fate after "$reply"', ({ text, keptPlan, reply, fate }) => {
	const words = userWords([
		{ role: 'user', text, keptPlan },
		{ role: 'planner', text: reply },
	]);
	expect(words).toBe(fate === 'kept' ? `<user>${text}</user>` : '');
});
