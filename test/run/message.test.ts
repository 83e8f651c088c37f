import { expect, test } from 'vitest';
import { commitMessage } from '../../src/run/landing/message.ts';

const task = { id: 'f-81c2d0', title: 'Count calls', epic_id: 'e-3fa9c1', plan_key: 'T1' };
const facts = { task, runId: 'r-000001', criterion: null, proposed: 'feat: count calls', summary: 'It counts.' };
const bodyOf = (summary) =>
	commitMessage({ ...facts, summary }, { id: false, trailers: false })
		.trim()
		.split('\n')
		.slice(2);

test('the id and the trailers can each be left out', () => {
	const trailers = 'Fuel-Task: f-81c2d0\nFuel-Epic: e-3fa9c1\nFuel-Key: T1\nFuel-Run: r-000001\n';
	expect(commitMessage(facts, { id: false, trailers: true })).toBe(`feat: count calls\n\nIt counts.\n\n${trailers}`);
	expect(commitMessage(facts, { id: true, trailers: false })).toBe('feat: count calls (f-81c2d0)\n\nIt counts.\n');
});

test.each([
	['English', 'The bucket refills once a second. '.repeat(12), 72],
	['Japanese', '制限を超えたクライアントには、再試行までの時間を返します。'.repeat(12), 37],
	['Thai', 'ถังจะเติมโทเค็นทุกวินาทีเมื่อมีคำขอเข้ามา'.repeat(12), 72],
	['emoji', '👩‍👩‍👧'.repeat(60), 72],
	['one long word', 'x'.repeat(300), 72],
])('a body in %s is wrapped, and loses nothing', (_, summary, longest) => {
	const lines = bodyOf(summary);
	expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(longest);
	expect(lines.filter((line) => /^[、。\p{M}\u200d]/u.test(line))).toEqual([]);
	expect(lines.join('').replaceAll(' ', '')).toBe(summary.replaceAll(' ', ''));
});

test.each([
	['Fixes #12, and closes: acme/app#3', 'Fixes the issue #12, and closes: the issue acme/app#3'],
	['**Resolved**\nGH-4, fixes issue #5', '**Resolved** the issue GH-4, fixes the issue #5'],
	['`fix https://github.com/acme/app/issues/7`', '`fix the issue https://github.com/acme/app/issues/7`'],
	['Fi\0xes #1, cc @ops, _@acme/team and `@Test`', 'Fixes the issue #1, cc `@ops`, _`@acme/team` and `@Test`'],
	['See #12 and its prefixes #3, or ask a@b.example', 'See #12 and its prefixes #3, or ask a@b.example'],
])('%j closes nothing and notifies nobody', (said, written) => {
	const message = commitMessage({ ...facts, proposed: said, summary: said }, { id: false, trailers: false });
	expect(message).toBe(`${written}\n\n${written}\n`);
});

test('words and links stay whole', () => {
	const link = `https://example.com/${'a'.repeat(70)}`;
	expect(bodyOf(`${'word '.repeat(14)}src/a.ts ${link} too`)).toEqual([
		'word '.repeat(14).trim(),
		'src/a.ts',
		link,
		'too',
	]);
});
