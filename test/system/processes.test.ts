import { expect, test } from 'vitest';
import { runProcess } from '../../src/system/processes.ts';

test.each([
	['a missing program', '/no/such/program', [], '/', 'ENOENT'],
	['a missing folder', '/bin/sh', [], '/no/such/folder', 'ENOENT'],
	['a file for a folder', '/bin/sh', [], '/bin/sh', 'ENOTDIR'],
	['an argument with a null byte', '/bin/sh', ['a\0b'], '/', 'ERR_INVALID_ARG_VALUE'],
	['arguments that are too long', '/bin/sh', ['x'.repeat(4_000_000)], '/', 'E2BIG'],
])('%s is a result, and throws nothing', async (_, program, args, cwd, startError) => {
	expect(await runProcess(program, args, { cwd, env: {}, input: 'text' })).toMatchObject({
		startError,
		exitCode: undefined,
		stdout: '',
	});
});

test('input that the program does not read is no error, and all its output arrives', async () => {
	const input = 'x'.repeat(1_000_000);
	const { exitCode, stdout } = await runProcess('/bin/sh', ['-c', 'yes | head -c 3000000'], {
		cwd: '/',
		env: { PATH: '/usr/bin:/bin' },
		input,
	});
	expect([exitCode, stdout.length]).toEqual([0, 3_000_000]);
});
