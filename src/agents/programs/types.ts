import type { AgentSettings } from '../../project/config/agents.ts';
import type { Surroundings, AgentReport, AgentRequest, Failure, Usage } from '../agent.ts';
import type { Ended } from '../json-lines.ts';
import type { Denies } from '../rules/deny.ts';
import type { Layout } from '../rules/settings.ts';
import type { ToolServer } from './tool-server.ts';

/** What one command-line agent does differently from the others. */
export interface Program {
	title: string;
	command: string;
	/** Its npm package, and the version that Fuel is tested with. A later major version is refused. */
	tested: { name: string; version: string };
	/** The arguments that print its help, and the flags which that help must name. */
	help: { args: string[]; flags: string[] };
	settings: AgentSettings<'codex' | 'gemini' | 'opencode'>;
	loginHint: string;
	/** What it said, if it ended for want of a login. */
	loginRefusal?(ended: Ended): string | undefined;
	/** What its own settings deny. `path` is the program. */
	denies(layout: Layout, env: NodeJS.ProcessEnv, path: string): Denies;
	/** With none of its own tools, and with the server's. */
	launch(request: AgentRequest, stage: Stage): { args: string[]; env: NodeJS.ProcessEnv };
	/** Adds one line of its output to the transcript. The event is not yet validated. */
	read(event: unknown, transcript: Transcript, request: AgentRequest): void;
	/** The HTTP status of an error whose event has none. */
	statusIn?(stderr: string): number | undefined;
	login(context: Surroundings, ask: Ask): Promise<Omit<AgentReport, 'program'>>;
}

export interface Stage {
	/** Where the program starts: an empty folder that lasts as long as the process. */
	folder: string;
	/** Replaces its system prompt, which is about its own tools. */
	systemFile: string;
	server: ToolServer;
}

/** Runs the program for a short answer, and gives both of its streams. */
export type Ask = (args: string[], env?: NodeJS.ProcessEnv) => Promise<{ isOk: boolean; text: string }>;

export interface Transcript {
	/** The last message. */
	text: string;
	/** Whether an event said that it ended well. */
	isFinished: boolean;
	error?: { message: string; status?: number };
	/** A refusal or a cut-off reply that the program does not count as an error. */
	failure?: Failure;
	usage: Usage;
}
