// Ordinary work that sandboxes are known to break, with no configuration.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { sandboxOf, serve } from '../sandbox/support.js';
import { chromiumBin } from '../support/chromium.js';
import { project, writeIn } from '../support/project.js';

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

const asUser = (repo, command) => execa('sh', ['-ec', command], { cwd: repo.root, env: repo.env, extendEnv: false });

test('Go builds with a module that the user downloaded, with its proxy gone', async () => {
	const repo = project({
		'go.mod': 'module app\n\ngo 1.18\n\nrequire example.test/sum v1.0.0\n',
		'main.go': 'package main\n\nimport "example.test/sum"\n\nfunc main() { println(sum.Sum) }\n',
	});
	writeIn(repo.top, {
		'example.test/sum@v1.0.0/sum.go': 'package sum\n\nconst Sum = 3\n',
		'proxy/example.test/sum/@v/v1.0.0.mod': 'module example.test/sum\n',
		'proxy/example.test/sum/@v/v1.0.0.info': '{"Version":"v1.0.0"}',
	});
	Object.assign(repo.env, { GOPROXY: `file://${repo.top}/proxy`, GOSUMDB: 'off', GOFLAGS: '-modcacherw' });
	const zip =
		'import zipfile; zipfile.ZipFile("proxy/example.test/sum/@v/v1.0.0.zip", "w").write("example.test/sum@v1.0.0/sum.go")';
	await asUser(repo, `(cd ..; python3 -c '${zip}'); go mod tidy; rm -r ../proxy`);
	repo.commit('Lock');
	expect((await sandboxOf(repo).sandbox.run('go run .')).stderr).toMatch(/^3$/m);
});

test('Cargo builds offline with a crate that the user downloaded', async () => {
	const repo = project({
		'Cargo.toml':
			'[package]\nname = "app"\nversion = "1.0.0"\n[dependencies]\nsums = { version = "1", registry = "own" }\n',
		'src/main.rs': 'fn main() { println!("{}", sums::SUM) }\n',
	});
	writeIn(repo.top, {
		'sums-1.0.0/Cargo.toml': '[package]\nname = "sums"\nversion = "1.0.0"\n',
		'sums-1.0.0/src/lib.rs': 'pub const SUM: u8 = 3;\n',
	});
	await asUser(repo, 'cd ..; tar czf sums.crate sums-1.0.0');
	const crate = readFileSync(join(repo.top, 'sums.crate'));
	const cksum = createHash('sha256').update(crate).digest('hex');
	const { port } = await serve(({ url }, response) => {
		const entry = { name: 'sums', vers: '1.0.0', deps: [], features: {}, cksum };
		const json = { '/config.json': { dl: `http://127.0.0.1:${port}/dl` }, '/su/ms/sums': entry }[url];
		response.setHeader('etag', '"1"').end(json ? JSON.stringify(json) : crate);
	});
	writeIn(repo.home, { '.cargo/config.toml': `[registries.own]\nindex = "sparse+http://127.0.0.1:${port}/"\n` });
	repo.env.PATH = `${(await execa('rustc', ['--print', 'sysroot'])).stdout}/bin:${repo.env.PATH}`;
	await asUser(repo, 'cargo fetch');
	repo.commit('Lock');
	const { stdout, stderr } = await sandboxOf(repo).sandbox.run('cargo run --offline');
	expect(stdout, stderr).toBe('3\n');
});
