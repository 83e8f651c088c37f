// The messages between Fuel and its two small programs.
import type { Exit } from '../../system/processes.ts';

export type Stream = 'stdout' | 'stderr';

export interface Launch {
	program: string;
	args: readonly string[];
	cwd: string;
	env: NodeJS.ProcessEnv;
}

export type ToKeeper =
	/** Port 0 stands for the proxy's. */
	| { type: 'prepare'; ports: number[]; files: Record<string, string> }
	| { type: 'start'; id: number; launch: Launch }
	| { type: 'input'; id: number; base64: string | null }
	| { type: 'stop'; id: number };

export type FromKeeper =
	/** Comes with the listening socket. */
	| { type: 'listening'; port: number }
	| { type: 'ready' }
	| { type: 'output'; id: number; stream: Stream; text: string }
	| { type: 'exit'; id: number; exit: Exit };

/** The client sends this as one line, and then its own input. */
export interface ShellCall {
	args: string[];
	cwd: string;
}

export type ShellReply = { stream: Stream; text: string } | { status: number };
