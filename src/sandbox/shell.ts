// The shell that agent programs are given. They stay outside the wall with their login, and each command comes here.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { PassThrough, type Readable } from 'node:stream';
import * as z from 'zod';
import { errorMessage } from '../system/errors.ts';
import { packagePath } from '../system/package.ts';
import type { Exit } from '../system/processes.ts';
import { shellWord } from '../system/words.ts';
import type { ShellCall, ShellReply, Stream } from './programs/protocol.ts';

export interface Shell {
	/** A program that takes bash's arguments. It is named `bash`, and is alone in its folder. */
	bash: string;
	/** A program that takes a command line as its one argument. */
	prefix: string;
	/** The socket that both call, in the folder that holds them. */
	address: string;
	close(): void;
}

type Serve = (
	call: ShellCall & { input: Readable; signal: AbortSignal; onOutput: (text: string, stream: Stream) => void },
) => Promise<Exit>;

const shellCall = z.object({ args: z.array(z.string()), cwd: z.string() });
const signalNumbers: Record<string, number | undefined> = { ...constants.signals };

export async function openShell(serve: Serve): Promise<Shell> {
	const folder = mkdtempSync(join(tmpdir(), 'fuel-shell-'));
	const [address, bash, prefix] = [join(folder, 's'), join(folder, 'bin', 'bash'), join(folder, 'prefix')];
	const client = [process.execPath, packagePath('dist', 'bin', 'sandbox-client.cjs'), address].map(shellWord).join(' ');
	// Either variable slows Node's start, and the command gets its own from Fuel.
	const script = `#!/bin/sh\nunset NODE_OPTIONS NODE_EXTRA_CA_CERTS\nexec ${client}`;
	mkdirSync(join(folder, 'bin'));
	writeFileSync(bash, `${script} "$@"\n`, { mode: 0o700 });
	writeFileSync(prefix, `${script} -c "$1"\n`, { mode: 0o700 });
	const server = createServer((socket) => void answer(socket, serve)).listen(address);
	await once(server, 'listening');
	return {
		bash,
		prefix,
		address,
		close() {
			server.close();
			rmSync(folder, { recursive: true, force: true });
		},
	};
}

async function answer(socket: Socket, serve: Serve): Promise<void> {
	const [input, left] = [new PassThrough(), new AbortController()];
	const reply = (value: ShellReply): void => void socket.write(`${JSON.stringify(value)}\n`);
	socket.on('error', () => undefined).on('close', () => left.abort());
	const lines = createInterface(socket).on('error', () => undefined);
	try {
		const first = await new Promise<string>((resolve) =>
			lines.once('line', (line) => {
				lines.on('line', (next) => (next === 'null' ? input.end() : input.write(next, 'base64')));
				resolve(line);
			}),
		);
		const onOutput = (text: string, stream: Stream): void => reply({ stream, text });
		const exit = await serve({ ...shellCall.parse(JSON.parse(first)), input, signal: left.signal, onOutput });
		if (exit.startError) throw new Error(`The shell could not be started (${exit.startError}).`);
		reply({ status: exit.exitCode ?? 128 + (signalNumbers[exit.signal ?? ''] ?? 0) });
	} catch (error) {
		reply({ stream: 'stderr', text: `${errorMessage(error)}\n` });
		reply({ status: 126 });
	}
	socket.end();
}
