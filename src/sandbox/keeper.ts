// Fuel's end of the channel to the keeper, which is programs/keeper.ts.
import { spawn } from 'node:child_process';
import { Server } from 'node:net';
import { Readable } from 'node:stream';
import { packagePath } from '../system/package.ts';
import type { Exit } from '../system/processes.ts';
import type { FromKeeper, Launch, Stream, ToKeeper } from './programs/protocol.ts';

export interface KeeperOptions {
	/** The program that raises the wall, with its arguments. Empty for none. */
	wall: string[];
	env: NodeJS.ProcessEnv;
	ports: number[];
	files: Record<string, string>;
	onListening: (port: number, server: Server) => void;
	onSpawn?: (pid: number) => void;
}

export interface Wires {
	input?: string | Readable;
	stoppers: AbortSignal[];
	onOutput: (text: string, stream: Stream) => void;
}

export interface Keeper {
	run(launch: Launch, wires: Wires): Promise<Exit>;
	isAlive(): boolean;
	close(): Promise<void>;
}

export const keeperFile = (): string => packagePath('dist', 'bin', 'sandbox-keeper.cjs');
const killed: Exit = { exitCode: undefined, signal: 'SIGKILL', startError: undefined };

/** Rejects with the wall's own words if it can't be raised. */
export async function startKeeper({ wall, env, ports, files, onListening, onSpawn }: KeeperOptions): Promise<Keeper> {
	const [program, ...args] = [...wall, process.execPath, keeperFile()];
	const child = spawn(program, args, { cwd: '/', env, detached: true, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
	const running = new Map<number, Pick<Wires, 'onOutput'> & { onExit: (exit: Exit) => void }>();
	const send = (message: ToKeeper): void => void child.send(message, () => undefined);
	let complaint = '';
	child.stderr?.setEncoding('utf8').on('data', (text: string) => (complaint += text));
	child.on('error', (error) => (complaint += error.message));
	const closed = new Promise<void>((resolve) => child.on('close', () => resolve()));
	void closed.then(() => running.forEach(({ onExit }) => onExit(killed)));
	if (child.pid !== undefined) onSpawn?.(child.pid);

	await new Promise<void>((resolve, reject) => {
		void closed.then(() => reject(new Error(complaint.trim() || `${program} ended at once.`)));
		child.on('message', (message: FromKeeper, handle) => {
			if (message.type === 'ready') resolve();
			else if (message.type === 'output') running.get(message.id)?.onOutput(message.text, message.stream);
			else if (message.type === 'exit') running.get(message.id)?.onExit(message.exit);
			else if (handle instanceof Server) onListening(message.port, handle);
		});
		send({ type: 'prepare', ports, files });
	});

	let count = 0;
	return {
		isAlive: () => child.connected,
		async run(launch, { input = '', stoppers, onOutput }) {
			if (!child.connected || stoppers.some(({ aborted }) => aborted)) return killed;
			const id = ++count;
			const stop = (): void => send({ type: 'stop', id });
			const exited = new Promise<Exit>((onExit) => running.set(id, { onOutput, onExit }));
			send({ type: 'start', id, launch });
			(typeof input === 'string' ? Readable.from([Buffer.from(input)]) : input)
				.on('data', (bytes: Buffer) => send({ type: 'input', id, base64: bytes.toString('base64') }))
				.on('end', () => send({ type: 'input', id, base64: null }));
			for (const signal of stoppers) signal.addEventListener('abort', stop);
			const exit = await exited;
			for (const signal of stoppers) signal.removeEventListener('abort', stop);
			running.delete(id);
			return exit;
		},
		close() {
			child.kill('SIGTERM');
			return closed;
		},
	};
}
