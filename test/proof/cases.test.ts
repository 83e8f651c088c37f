import { expect, test } from 'vitest';
import { cases } from '../../harness/proof-cases/cases.js';
import { proofOf, testCases } from './support.js';

testCases(cases.filter(({ language }) => language === 'JavaScript'));

test('a test that only gets a new name is not taken for one that asserts nothing', async () => {
	const [{ project, projectCheck: verify }] = cases;
	const written = { 'test/cart.test.js': project['test/cart.test.js'].replace("'total'", "'adds up'") };
	expect((await proofOf({ project, verify, written })).proof.level).toBe('covered');
});
