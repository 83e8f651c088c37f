import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';

const demo = fileURLToPath(new URL('../demo/run.js', import.meta.url));

test.each([
	['pre-planned', ['', 'Document it too', 'yes', 'yes'], 3],
	['self-guided', ['self-guided', 'yes', 'yes'], 1],
])(
	'the demo goes from a %s conversation to landed commits, and says that it is scripted',
	async (_, answers, commits) => {
		const input = ['Rate limit the API', '2', ...answers, ''].join('\n');
		const { stdout } = await execa(process.execPath, [demo], {
			input,
			env: { PATH: process.env.PATH },
			extendEnv: false,
		});
		expect(stdout).toContain('The model is scripted');
		expect(stdout).toContain('proven: fails without the change, passes with it');
		expect(stdout.split('$ fuel diff')[1]).toContain('+export function createBucket(size) {');
		expect(stdout.split('$ git log --oneline')[1].match(/^[0-9a-f]{7,} /gm)).toHaveLength(commits + 1);
	},
);
