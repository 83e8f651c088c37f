import { devNull } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, FuelError } from './errors.ts';
import { findProgram, runProcess } from './processes.ts';
import { oneLine } from './words.ts';

export interface GitResult {
	ok: boolean;
	/** The signal that killed it, if one did. */
	signal?: string;
	stdout: string;
	stderr: string;
}

export type Setting = [key: string, value: string];

export interface Branch {
	commit: string;
	/** The checkout that is on it. */
	checkout: string | undefined;
}

interface GitOptions {
	input?: string;
	/** Additions. */
	env?: NodeJS.ProcessEnv;
	onSpawn?: (pid: number) => void;
}

interface GitSetup {
	env: NodeJS.ProcessEnv;
	/** Options that go before every command. */
	leading?: readonly string[];
	indexFile?: string;
	limit?: GitLimit;
	run?: typeof runProcess;
}

/** A filter or a credential helper can hang. After the signal, git has a few more seconds to finish. */
interface GitLimit {
	seconds: number;
	signal: AbortSignal;
}

/** It brings commits and moves the refs that it is told to, and does nothing else. */
export const plainFetch = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];

const graceMs = 5000;
// Git sets these for a hook or an alias. They would point every call at that repository's index.
const placeVariable = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;
// Another git holds a lock, or is halfway through adding a worktree.
const passingFailure = /\.lock': File exists|worktrees\/[^/]+\/(commondir|locked)/;

const withoutHooks = [...hooksFrom(devNull), ...settingOptions(['rerere.enabled=false'])];

/** The options under which git takes its hooks from that folder, starts no housekeeping, and waits for a reftable's lock. */
export function hooksFrom(folder: string): string[] {
	return settingOptions([
		`core.hooksPath=${folder}`,
		'gc.auto=0',
		'maintenance.auto=false',
		'reftable.lockTimeout=2000',
	]);
}

function settingOptions(settings: string[]): string[] {
	return settings.flatMap((setting) => ['-c', setting]);
}

export function withoutGitPlace(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
	return Object.fromEntries(Object.entries(env).filter(([name]) => !placeVariable.test(name)));
}

export function gitProgram(env: NodeJS.ProcessEnv): string {
	const program = findProgram('git', env);
	if (program) return program;
	throw new FuelError('no_git', 'Git was not found on PATH.', { hint: 'Install git, and try again.' });
}

/** Git in one checkout, with no hooks. It runs outside Fuel's process group, so that no signal cuts it short. */
export class Git {
	readonly cwd: string;
	private readonly setup: GitSetup;

	constructor(cwd: string, setup: GitSetup) {
		this.cwd = cwd;
		this.setup = setup;
	}

	/** In another checkout. */
	at(cwd: string): Git {
		return new Git(cwd, { env: this.setup.env, limit: this.setup.limit });
	}

	limitedTo(limit: GitLimit): Git {
		return new Git(this.cwd, { ...this.setup, limit });
	}

	/** Started another way, such as in a sandbox. */
	through(run: typeof runProcess): Git {
		return new Git(this.cwd, { ...this.setup, run });
	}

	/** Tied to one git directory, whatever becomes of the checkout's `.git`. It sees a name's case, and uses no file monitor. */
	boundTo(gitDir: string, indexFile?: string): Git {
		const place = [`--git-dir=${gitDir}`, `--work-tree=${this.cwd}`];
		const leading = [...withoutHooks, ...settingOptions(['core.fsmonitor=', 'core.ignoreCase=false']), ...place];
		return new Git(this.cwd, { ...this.setup, leading, indexFile });
	}

	async attempt(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
		for (let tries = 1; ; tries++) {
			const result = await this.start(args, options);
			if (result.ok || tries === 6 || !passingFailure.test(result.stderr)) return result;
			await sleep(tries * 100);
		}
	}

	private async start(args: readonly string[], options: GitOptions): Promise<GitResult> {
		const { env, leading = withoutHooks, indexFile, limit, run = runProcess } = this.setup;
		const overdue = new AbortController();
		const hurry = (): void => void setTimeout(() => overdue.abort(), graceMs).unref();
		if (limit?.signal.aborted) hurry();
		limit?.signal.addEventListener('abort', hurry);
		const { exitCode, signal, startError, stdout, stderr, timedOut } = await run(
			gitProgram(env),
			[...leading, ...args],
			{
				...options,
				cwd: this.cwd,
				env: {
					...withoutGitPlace(env),
					...options.env,
					LC_ALL: 'C',
					GIT_TERMINAL_PROMPT: '0',
					...(indexFile && { GIT_INDEX_FILE: indexFile }),
				},
				isLeftAlone: true,
				signal: overdue.signal,
				timeoutMs: limit && limit.seconds * 1000,
			},
		).finally(() => limit?.signal.removeEventListener('abort', hurry));
		const ended = timedOut
			? `it did not finish in ${limit?.seconds} seconds. A filter may be hanging.`
			: `it was ended by ${signal ?? startError}`;
		return {
			ok: exitCode === 0,
			signal,
			stdout: stdout.replace(/\r?\n$/, ''),
			stderr: exitCode === undefined ? ended : stderr.trimEnd(),
		};
	}

	/** Its output, without the last newline. */
	async run(args: readonly string[], options?: GitOptions): Promise<string> {
		const result = await this.attempt(args, options);
		if (result.ok) return result.stdout;
		throw gitFailure(args[0], result);
	}

	/** The fields of a command that was given `-z`. */
	async fields(args: readonly string[]): Promise<string[]> {
		return (await this.run(args)).split('\0').filter(Boolean);
	}

	async isAncestor(older: string, newer: string): Promise<boolean> {
		return (await this.attempt(['merge-base', '--is-ancestor', older, newer])).ok;
	}

	/** The full hash of a commit, or undefined if the repository has none of that name. */
	async commitOf(name: string): Promise<string | undefined> {
		const { ok, stdout } = await this.attempt(['rev-parse', '--verify', '-q', '--end-of-options', `${name}^{commit}`]);
		return ok ? stdout : undefined;
	}

	/** The same for several names, in their order. */
	async commitsOf(...names: string[]): Promise<(string | undefined)[]> {
		const input = names.map((name) => `${name}^{commit}\n`).join('');
		const lines = (await this.run(['cat-file', '--batch-check=%(objectname)'], { input })).split('\n');
		return lines.map((line) => (line.includes(' ') ? undefined : line));
	}

	/** From every file, in the order in which they count. A key's section and name are in lower case. */
	async settings(): Promise<Setting[]> {
		const entries = await this.fields(['config', '--list', '-z']);
		return entries.map((entry) => [entry.replace(/\n.*/s, ''), /\n(.*)/s.exec(entry)?.[1] ?? 'true']);
	}

	async branch(name: string): Promise<Branch | undefined> {
		return (await this.branches(name))[0];
	}

	/** As they stand at one moment, in the order of the names. */
	async branches(...names: string[]): Promise<(Branch | undefined)[]> {
		const refs = names.map((name) => `refs/heads/${name}`);
		const format = '--format=%00%(refname)%00%(objectname)%00%(worktreepath)%00';
		const fields = (await this.run(['for-each-ref', format, ...refs])).split('\0');
		return refs.map((ref) => {
			const at = fields.indexOf(ref);
			const [commit = '', checkout] = fields.slice(at + 1);
			return at < 0 ? undefined : { commit, checkout: checkout || undefined };
		});
	}
}

/** Git failed, is missing or is too old. */
export function isGitError(error: unknown): boolean {
	return ['git', 'no_git', 'old_git'].includes(errorCode(error) ?? '');
}

export function gitFailure(command: string | undefined, { stderr }: GitResult): FuelError {
	return new FuelError('git', `git ${command} failed: ${gitCause(stderr)}`, {
		hint: 'No work was lost. Fix the cause, and run the command again.',
	});
}

/** Git's complaint in one line. It gives no reason for a write that failed, and does not name a reftable's lock. */
export function gitCause(stderr: string): string {
	const said = oneLine(stderr).slice(0, 600);
	if (said.includes('cannot lock references'))
		return `${said} (If no other git is running, delete .git/reftable/tables.list.lock.)`;
	return /unable to write|couldn't write/i.test(stderr) ? `${said} (Check that the disk has free space.)` : said;
}

/** A name that is not UTF-8 has lost bytes on its way here, so only a pattern finds its file. */
export function isGarbled(path: string): boolean {
	return path.includes('\uFFFD');
}

export function literalPath(path: string): string {
	return `:(literal)${path}`;
}

export function shortHash(commit: string): string {
	return commit.slice(0, 7);
}
