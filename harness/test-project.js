// A temporary repository and home, with an environment built from nothing. Shared by tests, the demo and benchmarks.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import {
	existsSync,
	lstatSync,
	mkdirSync,
	mkdtempSync,
	readdirSync,
	readFileSync,
	realpathSync,
	renameSync,
	rmSync,
	symlinkSync,
	writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { startScriptedApi } from './scripted-api.js';
import { needsOwnProcess, runWarm } from './warm-fuel.js';

const claudeManifest = createRequire(import.meta.url).resolve('@anthropic-ai/claude-code/package.json');

export const fuelBin = fileURLToPath(new URL('../dist/bin/fuel.cjs', import.meta.url));
export const claudeBin = join(dirname(claudeManifest), JSON.parse(readFileSync(claudeManifest, 'utf8')).bin.claude);

export class TestProject {
	#cleanups = [];
	#hasRemote = false;
	#trustedConfig;
	/** Tests of trust itself turn this off. */
	trustsConfig = true;
	/** How Fuel is started, and as whom. */
	command = [process.execPath, fuelBin];
	user = {};
	/** Whether `fuel` reuses a process. `start` never does. */
	isWarm = false;

	/** `files` maps paths to contents. They are the first commit, unless `git` is false. */
	constructor(files = { 'README.md': '# Example\n' }, { git = true } = {}) {
		this.top = realpathSync(mkdtempSync(join(tmpdir(), 'fuel-')));
		[this.root, this.home, this.bin] = ['project', 'home', 'bin'].map((name) => join(this.top, name));
		for (const folder of [this.root, this.home, this.bin, join(this.top, 'tmp')]) mkdirSync(folder);
		// Single programs, not their folders, so that no `claude` of this machine comes along.
		const programs = {
			node: process.execPath,
			npm: onPath('npm'),
			git: onPath('git'),
			claude: claudeBin,
			fuel: fuelBin,
		};
		for (const [name, path] of Object.entries(programs)) if (path) symlinkSync(path, join(this.bin, name));
		this.env = {
			PATH: [this.bin, '/usr/bin', '/bin'].join(delimiter),
			HOME: this.home,
			TMPDIR: join(this.top, 'tmp'),
			LANG: 'C.UTF-8',
			GIT_CONFIG_NOSYSTEM: '1',
			// Scripted steps reach out of their workspace to signal a test. A test of the sandbox sets this to `on`.
			FUEL_SANDBOX: 'off',
			FUEL_CLAUDE_BIN: claudeBin,
			ANTHROPIC_API_KEY: 'sk-ant-scripted',
			// A closed port, until `script` gives a real one.
			ANTHROPIC_BASE_URL: 'http://127.0.0.1:9',
			CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
			DISABLE_AUTOUPDATER: '1',
			npm_config_update_notifier: 'false',
		};
		writeFileSync(
			join(this.home, '.gitconfig'),
			'[user]\nname = Fuel Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n',
		);
		this.write(files);
		if (!git) return;
		const start = 'git init -q && git add -A && git commit -q --allow-empty -m Start';
		execFileSync('/bin/sh', ['-c', start], { cwd: this.root, env: this.env, stdio: 'pipe' });
		this.#trustOwnConfig();
	}

	path(...parts) {
		return join(this.root, ...parts);
	}

	write(files) {
		for (const [name, content] of Object.entries(files)) {
			mkdirSync(dirname(this.path(name)), { recursive: true });
			const old = lstatSync(this.path(name), { throwIfNoEntry: false });
			// A conversation that watches its plan would take the emptied file for a revision.
			const isWatched = old?.isFile() && name.startsWith('.fuel/plans/');
			writeFileSync(isWatched ? join(this.top, 'saved') : this.path(name), content, { mode: old?.mode });
			if (isWatched) renameSync(join(this.top, 'saved'), this.path(name));
		}
	}

	read(name) {
		return readFileSync(this.path(name), 'utf8');
	}

	exists(name) {
		return existsSync(this.path(name));
	}

	/** The paths of the plan files. */
	plans() {
		return this.exists('.fuel/plans')
			? readdirSync(this.path('.fuel/plans'))
					.sort()
					.map((name) => `.fuel/plans/${name}`)
			: [];
	}

	/** Every file's bytes and every folder, to show that nothing changed. */
	tree(skip = /^$/) {
		const entries = readdirSync(this.root, { recursive: true, withFileTypes: true }).map((entry) => {
			const path = join(entry.parentPath, entry.name);
			return [relative(this.root, path), entry.isFile() ? readFileSync(path, 'latin1') : 'not a file'];
		});
		return Object.fromEntries(entries.filter(([name]) => !skip.test(name)));
	}

	git(...args) {
		const output = execFileSync('git', args, { cwd: this.root, env: this.env, encoding: 'utf8', stdio: 'pipe' });
		if (args[0] === 'remote' && args[1] === 'add') this.#hasRemote = true;
		if (['remote', 'commit', 'pull', 'checkout'].includes(args[0])) this.#trustOwnConfig();
		return output.trimEnd();
	}

	/** Answers Fuel's question about committed settings, as the user who wrote them would. */
	#trustOwnConfig() {
		const config = this.trustsConfig && this.exists('.fuel/config.yaml') ? this.read('.fuel/config.yaml') : '';
		if (!config || config === this.#trustedConfig || !(this.#hasRemote || config.includes('trailers'))) return;
		this.#trustedConfig = config;
		spawnSync(process.execPath, [fuelBin, 'trust', '--yes'], { cwd: this.root, env: this.env });
	}

	commit(message) {
		this.git('add', '-A');
		this.git('commit', '-q', '--allow-empty', '-m', message);
	}

	/** Puts a scripted model behind Claude Code. See scripted-api.js. */
	async script(script) {
		const api = await startScriptedApi(script);
		this.defer(() => api.close());
		this.env.ANTHROPIC_BASE_URL = api.url;
		return api;
	}

	/** Runs Fuel to its end: `fuel('add', 'Title')`, or with a last argument `{input, env, cwd}`. */
	fuel(...args) {
		const { input, env: more, cwd = this.root } = typeof args.at(-1) === 'object' ? args.pop() : {};
		const env = Object.fromEntries(Object.entries({ ...this.env, ...more }).filter(([, value]) => value !== undefined));
		if (this.isWarm && !needsOwnProcess(args, env)) {
			const { result, stop } = runWarm(fuelBin, { args: args.map(String), cwd, env, input });
			this.defer(stop);
			return result;
		}
		const running = this.start(...args, { env: more, cwd });
		running.child.stdin.end(input);
		return running.result;
	}

	/** Runs Fuel with `--json`, and fails unless it succeeds. */
	async json(...args) {
		const { code, stdout, stderr } = await this.fuel('--json', ...args);
		if (code !== 0) throw new Error(`fuel ${args[0]} exited with ${code}: ${stderr}`);
		return JSON.parse(stdout);
	}

	/** Starts Fuel with its stdin open. */
	start(...args) {
		const { env, cwd = this.root } = typeof args.at(-1) === 'object' ? args.pop() : {};
		const [program, ...leading] = this.command;
		const child = spawn(program, [...leading, ...args], { cwd, env: { ...this.env, ...env }, ...this.user });
		const running = { child, stdout: '', stderr: '', type: (line) => child.stdin.write(`${line}\n`) };
		child.stdin.on('error', () => {});
		for (const name of ['stdout', 'stderr'])
			child[name].setEncoding('utf8').on('data', (text) => (running[name] += text));
		running.result = new Promise((resolve) =>
			child.on('close', (code, signal) => resolve({ code, signal, stdout: running.stdout, stderr: running.stderr })),
		);
		running.waitFor = (text) =>
			until(
				() => (running.stdout + running.stderr).includes(text),
				() => `"${text}" in:\n${running.stdout}\n${running.stderr}`,
			);
		this.defer(() => child.kill('SIGTERM') && running.result);
		return running;
	}

	defer(cleanup) {
		this.#cleanups.unshift(cleanup);
	}

	async remove() {
		for (const cleanup of this.#cleanups) await cleanup();
		rmSync(this.top, { recursive: true, force: true, maxRetries: 5 });
	}
}

/** Waits for a condition. The limit only turns a hang into a message. */
export async function until(condition, describe = () => String(condition)) {
	for (const start = Date.now(); Date.now() - start < 120_000; await sleep(15)) {
		const value = await condition();
		if (value) return value;
	}
	throw new Error(`Gave up waiting for ${describe()}`);
}

/** The processes below one, by id. */
export function descendantsOf(pid) {
	const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' })
		.trim()
		.split('\n')
		.map((row) => row.trim().split(/\s+/).map(Number));
	const found = new Set([pid]);
	for (const parent of found) for (const [child, ppid] of rows) if (ppid === parent) found.add(child);
	return [...found].slice(1);
}

export function isAlive(pid) {
	try {
		return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
	} catch {
		return false;
	}
}

export function onPath(name) {
	return process.env.PATH.split(delimiter)
		.map((folder) => join(folder, name))
		.find(existsSync);
}
