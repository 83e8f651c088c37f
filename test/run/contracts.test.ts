import { expect, test } from 'vitest';
import { readOutput, schemaOf } from '../../src/run/core/contracts.ts';
import { isAlive, markOf, ownMark } from '../../src/system/liveness.ts';

const objectsIn = (node) =>
	typeof node === 'object' && node !== null
		? [...(node.properties ? [node] : []), ...Object.values(node).flatMap(objectsIn)]
		: [];

test.each(['plan', 'do', 'check', 'act'])('the %s contract suits a strict provider', (role) => {
	const schema = schemaOf(role);

	expect(objectsIn(schema).length).toBeGreaterThan(1);
	for (const { properties, required, additionalProperties } of objectsIn(schema))
		expect([required, additionalProperties]).toEqual([Object.keys(properties), false]);
	expect(JSON.stringify(schema)).not.toMatch(/"default"|"\$ref"|2020-12/);
});

test('a stop needs its reason, and a check must be something that a shell can take', () => {
	const planWith = (check) => ({
		status: 'ok',
		summary: '',
		plan_output: {
			acceptance_criteria: { effective: [{ id: 'X', text: '', checks: [check] }] },
			work_plan: { do_steps: [], check_steps: [] },
		},
	});

	expect(readOutput('act', { status: 'stop', summary: '' }).problem).toContain('stop_reason');
	expect(readOutput('plan', planWith('true')).problem).toBeUndefined();
	expect(readOutput('plan', planWith('tr\0ue')).problem).toContain('NUL');
});

test('a process id that was reused is not taken for the process that had it', () => {
	expect([isAlive(ownMark()), isAlive(markOf(process.ppid)), isAlive(`${process.ppid}:earlier`)]).toEqual([
		true,
		true,
		false,
	]);
});
