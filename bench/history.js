// node bench/history.js REPOSITORY COUNT CHECK [IGNORED-PATH...]
// Puts a repository's latest commits that change programs to the proof, each as a task that names all its files.
// It prints a line of JSON for each. The ignored paths, such as target, are kept between runs.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const [repository, count, check, ...kept] = process.argv.slice(2);
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'fuel-history-'));
const [root, outfile] = [join(scratch, 'repo'), join(scratch, 'dist/lib/prove.mjs')];
const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8', stdio: 'pipe' }).trim();

try {
	cpSync(here('../dist/grammars'), join(scratch, 'dist/grammars'), { recursive: true });
	await build({
		entryPoints: [here('../harness/proof-cases/prove.js')],
		outfile,
		bundle: true,
		platform: 'node',
		format: 'esm',
		alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
		banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
	});
	const { proveCommit } = await import(outfile);
	execFileSync('git', ['clone', '-q', repository, root]);
	const programs = ['js', 'ts', 'py', 'go', 'rs', 'c', 'h', 'cpp', 'java', 'sh'].map((extension) => `*.${extension}`);
	let left = Number(count);
	for (const commit of git('rev-list', '--min-parents=1', '--max-parents=1', 'HEAD', '--', ...programs).split('\n')) {
		git('checkout', '-qf', commit);
		git('clean', '-qfdx', ...kept.flatMap((path) => ['-e', path]));
		const order = {
			checks: [check],
			own: [check],
			files: git('diff', '--name-only', '--no-renames', 'HEAD^').split('\n'),
		};
		const heading = { commit: commit.slice(0, 7), subject: git('log', '-1', '--format=%s') };
		const found = await proveCommit({ root, env: process.env, kept }, order).catch((error) => ({ error }));
		if (found.error) {
			console.log(JSON.stringify({ ...heading, leftOut: found.error.message.slice(0, 200) }));
			continue;
		}
		const { proof, runs } = found;
		const brokenByProbes = runs
			.find(({ text, passed }) => text.includes('with probes') && !passed)
			?.output.slice(0, 1000);
		console.log(JSON.stringify({ ...heading, ...proof, runs: runs.length, brokenByProbes }));
		if (--left === 0) break;
	}
} finally {
	rmSync(scratch, { recursive: true, force: true });
}
