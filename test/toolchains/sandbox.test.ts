// Ordinary work that sandboxes are known to break, with no configuration.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { sandboxOf } from '../sandbox/support.js';
import { chromiumBin } from '../support/chromium.js';
import { project } from '../support/project.js';

const [modules, programs] = ['../../node_modules', 'programs/node_modules'].map((path) =>
	fileURLToPath(new URL(path, import.meta.url)),
);

const files = {
	'pool.py': `import multiprocessing as mp
if __name__ == "__main__":
    with mp.get_context("forkserver").Pool(2) as pool, mp.Manager() as manager:
        print(sum(manager.list(pool.map(abs, [-1, -2]))))
`,
	'sum.ts': 'export const sum: number = 1 + 2;\nconsole.log(sum);\n',
	'index.html': '<script type="module">import { sum } from "./sum.ts"; document.title = sum;</script>',
	'browse.mjs': `import { chromium } from '${modules}/playwright-core/index.mjs';
const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
const browser = await chromium.launch({ executablePath: '${chromiumBin}', args });
const page = await browser.newPage();
await page.goto('http://localhost:5173');
console.log(await page.title());
await browser.close();
`,
};

test.each([
	["Python's multiprocessing", ['python3 pool.py']],
	['tsx', [`${join(programs, '.bin/tsx')} sum.ts`]],
	[
		'Playwright with Chromium, on a page that Vite serves since the last command',
		[
			`${join(modules, '.bin/vite')} > /tmp/vite.log 2>&1 &`,
			'curl -fsS --retry 100 --retry-delay 1 --retry-connrefused -o /dev/null localhost:5173 && node browse.mjs',
		],
	],
])('%s runs in the sandbox', async (_, commands) => {
	const step = sandboxOf(project(files)).open({ read: [modules, programs] });
	let last;
	for (const command of commands) last = await step.run(command);
	expect(last.stdout, last.stderr).toBe('3\n');
});
