import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { errorCode, errorMessage } from './errors.ts';

export { findProgram } from './find-program.ts';

const graceMs = 3000;
const guarded = new Set<number>();
let guard: ChildProcess | undefined;

// Past `ulimit -f` a write fails with an error that Fuel can word. Left alone, signal-exit would end it by this signal.
process.on('SIGXFSZ', () => undefined);

export interface Exit {
	exitCode: number | undefined;
	signal: string | undefined;
	/** Set when the program could not be started. */
	startError: string | undefined;
}

export interface Child {
	pid: number | undefined;
	stdin: Writable;
	stdout: Readable;
	stderr: Readable;
	/** Resolves when its output has ended too. Whatever it left running in its group is ended. */
	exited: Promise<Exit>;
	/** Asks it and its group to end, and kills them if they don't. */
	stop(): Promise<Exit>;
}

interface StartOptions {
	cwd: string;
	/** The whole environment. */
	env: NodeJS.ProcessEnv;
	/** For a command line that the user wrote. */
	shell?: boolean;
	/** Neither Fuel's exit nor its own ends its group: for git, which must not be cut short. */
	isLeftAlone?: boolean;
	onSpawn?: (pid: number) => void;
	/** Called as it ends, before its output has. */
	onExit?: () => void;
}

interface RunOptions extends StartOptions {
	input?: string;
	/** Aborting stops it. */
	signal?: AbortSignal;
	timeoutMs?: number;
	/** Takes the output as it comes, which is then not kept: for a program that may write without end. */
	onOutput?: (text: string, stream: 'stdout' | 'stderr') => void;
}

export interface Finished extends Exit {
	stdout: string;
	stderr: string;
	timedOut: boolean;
}

/** Runs a program to its end. No failure of the program rejects. */
export async function runProcess(program: string, args: readonly string[], options: RunOptions): Promise<Finished> {
	const { input, signal, timeoutMs, onOutput } = options;
	const child = startProcess(program, args, options);
	const kept = { stdout: '', stderr: '' };
	for (const name of ['stdout', 'stderr'] as const)
		child[name]
			.setEncoding('utf8')
			.on('data', (text: string) => (onOutput ? onOutput(text, name) : (kept[name] += text)));
	child.stdin.end(input);
	const limit = timeoutMs === undefined ? undefined : AbortSignal.timeout(Math.ceil(timeoutMs));
	const stop = (): void => void child.stop();
	if (signal?.aborted) stop();
	for (const cause of [signal, limit]) cause?.addEventListener('abort', stop);
	const exit = await child.exited;
	for (const cause of [signal, limit]) cause?.removeEventListener('abort', stop);
	return { ...exit, ...kept, timedOut: limit?.aborted ?? false };
}

/** Starts a program in a process group of its own, which a Ctrl+C in the terminal does not reach and Fuel's exit ends. */
export function startProcess(
	program: string,
	args: readonly string[],
	{ cwd, env, shell = false, isLeftAlone = false, onSpawn, onExit }: StartOptions,
): Child {
	const { child, ended } = launch(program, args, { cwd, env, shell, detached: true });
	// One that did not start may have no pipes.
	const [stdin, stdout, stderr] = [child?.stdin ?? closed(), child?.stdout ?? closed(), child?.stderr ?? closed()];
	const pid = child?.pid;
	const forget = isLeftAlone || pid === undefined ? undefined : endWithFuel(pid);
	// A write to a child that has died shows as its exit.
	stdin.on('error', () => undefined);
	child?.once('exit', () => {
		if (!isLeftAlone) signalGroup(pid, 'SIGKILL');
		onExit?.();
		// A daemon that left the group may hold the pipes open.
		setTimeout(() => [stdout, stderr].map((stream) => stream.destroy()), graceMs).unref();
	});
	const exited = ended.finally(forget);
	const stop = async (): Promise<Exit> => {
		const isRunning = (): boolean => child?.exitCode === null && child.signalCode === null;
		if (isRunning()) signalGroup(pid, 'SIGTERM');
		const timer = setTimeout(() => isRunning() && signalGroup(pid, 'SIGKILL'), graceMs);
		return exited.finally(() => clearTimeout(timer));
	};
	if (pid !== undefined) onSpawn?.(pid);
	return { pid, stdin, stdout, stderr, exited, stop };
}

/** Runs a program in the user's terminal, where it may page or ask for a passphrase. A Ctrl+C meanwhile is its own. */
export async function runInTerminal(
	program: string,
	args: readonly string[],
	options: Pick<StartOptions, 'cwd' | 'env'> & Pick<SpawnOptions, 'stdio' | 'signal'>,
): Promise<Pick<Finished, 'exitCode' | 'signal' | 'stdout'>> {
	const stay = (): void => undefined;
	process.on('SIGINT', stay);
	const { child, ended } = launch(program, args, { stdio: 'inherit', ...options });
	let stdout = '';
	child?.stdout?.setEncoding('utf8').on('data', (text: string) => (stdout += text));
	const { exitCode, signal } = await ended;
	process.off('SIGINT', stay);
	return { exitCode, signal, stdout: stdout.trimEnd() };
}

/** Node throws for some programs that cannot start, and emits an error for others. Here both are an `Exit`. */
function launch(
	program: string,
	args: readonly string[],
	options: SpawnOptions,
): { child?: ChildProcess; ended: Promise<Exit> } {
	const unstarted = (error: unknown): Exit => ({
		exitCode: undefined,
		signal: undefined,
		startError: errorCode(error) ?? errorMessage(error),
	});
	try {
		const child = spawn(program, args, options);
		const ended = new Promise<Exit>((resolve) => {
			child.on('error', (error) => child.pid === undefined && resolve(unstarted(error)));
			child.on('close', (code, signal) =>
				resolve({ exitCode: code ?? undefined, signal: signal ?? undefined, startError: undefined }),
			);
		});
		return { child, ended };
	} catch (error) {
		return { ended: Promise.resolve(unstarted(error)) };
	}
}

function closed(): PassThrough {
	return new PassThrough().end();
}

/** Ends a group when Fuel ends, also by SIGKILL. Gives the function that calls this off. */
function endWithFuel(pid: number): () => void {
	const tell = (): void => void guard?.stdin?.write(`${[...guarded].map((group) => `-${group}`).join(' ')}\n`);
	guard ??= startGuard();
	guarded.add(pid);
	tell();
	return () => guarded.delete(pid) && tell();
}

/** A shell that is told the groups, and ends them when the system closes its input, as it does however Fuel ends. */
function startGuard(): ChildProcess | undefined {
	const end = `kill -TERM $groups; sleep ${graceMs / 1000}; kill -KILL $groups`;
	const script = `while read -r line; do groups=$line; done; [ -z "$groups" ] || { ${end}; }`;
	const { child, ended } = launch('/bin/sh', ['-c', script], {
		cwd: '/',
		env: { PATH: '/usr/bin:/bin' },
		detached: true,
		stdio: ['pipe', 'ignore', 'ignore'],
	});
	void ended.then(() => (guard = undefined));
	child?.stdin?.on('error', () => undefined);
	child?.unref();
	return child;
}

export function signalGroup(pid: number | undefined, signal: 'SIGTERM' | 'SIGKILL'): void {
	if (pid === undefined) return;
	try {
		process.kill(-pid, signal);
	} catch {
		// It has ended already.
	}
}
