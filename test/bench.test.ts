import { expect, test } from 'vitest';
import { fuel, medians, peakMemory, timed, timeOf } from '../bench/measure.js';
import { holds } from '../bench/report.js';
import { project } from './support/project.js';

test('a command that fails, or gives the wrong answer, is never a measurement', async () => {
	const repo = project();
	await expect(timed(repo, fuel('show', 'f-000000'))).rejects.toThrow('ended with 1');
	await expect(peakMemory(repo, fuel('show', 'f-000000'))).rejects.toThrow('ended with 1');
	await expect(timeOf(repo, fuel('ready'), /f-/)).rejects.toThrow('did not print');
});

test('samples take turns, and the warm-up is left out of the median', async () => {
	const values = [900, 900, 3, 30, 1, 10, 2, 20];
	const taken = await medians({ a: () => values.shift(), b: () => ({ ms: values.shift() }) }, { rounds: 3 });
	expect(taken).toEqual({ a: 2, b: { ms: 20 } });
});

test('a target holds only on its own side of the line, and never for a missing value', () => {
	const verdicts = (target) => [19, 21, Number.NaN].map((value) => holds({ value, against: ['base', 10], ...target }));
	expect(verdicts({ atMost: 2 })).toEqual([true, false, false]);
	expect(verdicts({ atLeast: 2 })).toEqual([false, true, false]);
	expect(verdicts({ under: 20 })).toEqual([true, false, false]);
});
