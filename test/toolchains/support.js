import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { commandFor, outputFor, readStep } from '../../harness/loop-model.js';
import { serve, vendors } from '../../harness/vendors.js';
import { onPath } from '../../harness/test-project.js';
import { repository } from '../run/support.js';

const installed = (path) => fileURLToPath(new URL(`programs/${path}`, import.meta.url));
const rust = (name) => join(execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim(), 'bin', name);

/** Each gives the name under which a project starts it, and where it is. */
const programs = {
	pnpm: () => ['pnpm', installed('node_modules/pnpm/bin/pnpm.cjs')],
	yarn1: () => ['yarn', installed('node_modules/yarn/bin/yarn.js')],
	yarn4: () => ['yarn', installed('node_modules/@yarnpkg/cli-dist/bin/yarn.js')],
	cargo: () => ['cargo', rust('cargo')],
	rustc: () => ['rustc', rust('rustc')],
};

/**
 * A project whose tasks are the entries of `tasks`, by title: each is a choice for the do step.
 * A tool that is missing fails the test. `install` is run in the checkout, and what it leaves there is committed or ignored.
 * Every command runs in the sandbox, whose settings are `sandbox`. `results` has what the commands told the model.
 */
export async function toolchainProject({ tools = [], env = {}, install, tasks, files, config, sandbox = {} }) {
	const repo = await repository({ files });
	repo.results = [];
	// Fuel's own agent, which starts in no time.
	const { settings } = await serve(repo, 'anthropic', (request) => {
		const step = readStep(request);
		repo.results.push(JSON.stringify(request.results));
		const choice = step.role === 'do' ? tasks[step.task.title] : {};
		if (step.role === 'do' && request.results.length === 0) return vendors.anthropic.run(commandFor(choice));
		return vendors.anthropic.answer(outputFor(step, choice));
	});
	repo.write({
		'.fuel/config.yaml': JSON.stringify({ ...config, sandbox, agents: { own: settings }, routing: { default: 'own' } }),
	});
	for (const tool of tools) {
		const [name, path] = programs[tool]?.() ?? [tool, onPath(tool)];
		if (!path || !existsSync(path)) throw new Error(`${tool} is not installed. See .ci/run.`);
		symlinkSync(path, join(repo.bin, name));
	}
	Object.assign(repo.env, { FUEL_SANDBOX: 'on' }, env);
	// As root, Yarn 1 keeps its cache outside the home, where an earlier test's tarball of the same name would be found.
	if (tools.includes('yarn1')) repo.env.YARN_CACHE_FOLDER = join(repo.home, '.cache/yarn');
	repo.sh = (command) =>
		execFileSync('bash', ['--norc', '-ec', command], {
			cwd: repo.root,
			env: repo.env,
			encoding: 'utf8',
			stdio: 'pipe',
		});
	if (install) repo.sh(install);
	repo.commit('Install');
	/** Runs one task for one iteration. Gives how it ended, and all that was said on the way. */
	repo.attempt = async (title, verify) => {
		const id = await repo.add(title, verify);
		const { of, stderr, stdout } = await repo.events('go', id, '--max-iterations', '1');
		const journal = of('run_finished').length > 0 ? JSON.stringify((await repo.json('runs', 'show', id)).journal) : '';
		return { status: of('run_finished')[0]?.status, said: stdout + stderr + journal, of };
	};
	return repo;
}

/** One hash of every file and link in these folders. */
export function fingerprint(...folders) {
	const hash = createHash('sha256');
	const add = (path) => {
		const stats = lstatSync(path);
		hash.update(path);
		if (stats.isDirectory()) for (const name of readdirSync(path).sort()) add(join(path, name));
		else hash.update(stats.isFile() ? readFileSync(path) : readlinkSync(path));
	};
	for (const folder of folders) add(folder);
	return hash.digest('hex');
}

/** Says everything when it ended otherwise. */
export function ended({ status, said }, wanted) {
	if (status !== wanted) throw new Error(`The task ended as ${status}, not ${wanted}:\n${said}`);
	return said;
}
