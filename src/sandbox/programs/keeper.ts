// The first process behind the wall. It starts a step's commands there, so that they share one loopback and one /tmp.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { closeSync, constants, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, Socket } from 'node:net';
import { dirname } from 'node:path';
import { errorCode, errorMessage } from '../../system/errors.ts';
import type { FromKeeper, Launch, Stream, ToKeeper } from './protocol.ts';

const graceMs = 3000;
const children = new Map<number, ChildProcess>();

// Or a task's `pkill node` would end it.
process.title = 'fuel-sandbox';
process.on('message', (message: ToKeeper) => {
	if (message.type === 'prepare') return void prepare(message.ports, message.files);
	if (message.type === 'start') return tryToStart(message.id, message.launch);
	const child = children.get(message.id);
	if (message.type === 'stop') {
		signalGroup(child, 'SIGTERM');
		setTimeout(() => signalGroup(child, 'SIGKILL'), graceMs);
	} else if (message.base64 === null) child?.stdin?.end();
	else child?.stdin?.write(message.base64, 'base64');
});
// The system closes the channel however Fuel ends.
process.on('disconnect', end).on('SIGTERM', end);

function end(): void {
	for (const child of children.values()) signalGroup(child, 'SIGKILL');
	process.exit();
}

function send(message: FromKeeper, then: () => void = () => undefined): void {
	process.send?.(message, then);
}

async function prepare(ports: number[], files: Record<string, string>): Promise<void> {
	for (const [path, text] of Object.entries(files)) {
		mkdirSync(dirname(path), { recursive: true });
		writeFileSync(path, text, { mode: 0o600 });
	}
	for (const port of ports) for (const host of port ? ['127.0.0.1', '::1'] : ['127.0.0.1']) await handOver(port, host);
	send({ type: 'ready' });
}

/** The socket listens in here, and Fuel serves it from outside. */
function handOver(port: number, host: string): Promise<unknown> {
	return new Promise((resolve) => {
		const server = createServer().on('error', resolve);
		const message: FromKeeper = { type: 'listening', port };
		server.listen(port, host, () => process.send?.(message, server, {}, () => server.close(resolve)));
	});
}

function tryToStart(id: number, launch: Launch): void {
	try {
		start(id, launch);
	} catch (error) {
		const startError = errorCode(error) ?? errorMessage(error);
		send({ type: 'exit', id, exit: { exitCode: undefined, signal: undefined, startError } });
	}
}

function start(id: number, { program, args, cwd, env }: Launch): void {
	const pipes = makePipes(id);
	const child = spawn(program, args, { cwd, env, detached: true, stdio: ['pipe', ...pipes.map(({ end }) => end)] });
	children.set(id, child);
	child.stdin?.on('error', () => undefined);
	let state: 'running' | 'draining' | 'reported' = 'running';
	const drained = pipes.map(({ stream, reader, end }) => {
		closeSync(end);
		reader.setEncoding('utf8').on('data', (text: string) => {
			if (state === 'running') reader.pause();
			if (state !== 'reported') send({ type: 'output', id, stream, text }, () => reader.resume());
		});
		return new Promise((resolve) => reader.on('close', resolve));
	});
	const report = async (exitCode?: number, signal?: string, startError?: string): Promise<void> => {
		state = 'draining';
		for (const { reader } of pipes) reader.resume();
		// A server that it left running keeps the pipes open.
		await Promise.race([Promise.all(drained), new Promise((resolve) => setTimeout(() => setImmediate(resolve), 50))]);
		state = 'reported';
		send({ type: 'exit', id, exit: { exitCode, signal, startError } });
	};
	child.on('exit', (code, signal) => void report(code ?? undefined, signal ?? undefined));
	child.on('error', (error: NodeJS.ErrnoException) => void report(undefined, undefined, error.code));
}

// Node's own pipes are sockets, with which `echo > /dev/stderr` fails.
function makePipes(id: number): { stream: Stream; reader: Socket; end: number }[] {
	const streams = ['stdout', 'stderr'] as const;
	const pathOf = (stream: Stream): string => `${process.env.TMPDIR}/.fuel-${process.pid}-${id}-${stream}`;
	execFileSync('mkfifo', ['-m', '600', ...streams.map(pathOf)]);
	return streams.map((stream) => {
		const fd = openSync(pathOf(stream), constants.O_RDONLY | constants.O_NONBLOCK);
		const end = openSync(pathOf(stream), constants.O_WRONLY);
		rmSync(pathOf(stream));
		return { stream, reader: new Socket({ fd, writable: false }), end };
	});
}

function signalGroup(child: ChildProcess | undefined, signal: NodeJS.Signals): void {
	try {
		if (child?.pid) process.kill(-child.pid, signal);
	} catch {
		// It has ended already.
	}
}
