// The one interface behind which every outside agent stands.
import type * as z from 'zod';
import type { Sandbox } from '../sandbox/sandbox.ts';

export interface Agent {
	/** Starts nothing until the context is asked. */
	open(setup: Setup): AgentContext;
	/** Checks the program, its version and its login, without spending tokens. */
	inspect(surroundings: Surroundings): Promise<AgentReport>;
	/** False when a dollar budget cannot be enforced. */
	readonly reportsCost: boolean;
}

/** One conversation with an agent. */
export interface AgentContext {
	/** One question at a time. An expected failure is a result, not an exception. */
	ask(question: Question): Promise<AgentResult>;
	/** Whether the next question goes on from the earlier ones. If not, it starts afresh and must say everything. */
	remembers(): boolean;
	/** Gives a message to the agent while it works on a question. False when it can take none now. */
	tell(text: string): boolean;
	/** Resolves when everything that the agent started has ended. */
	close(): Promise<void>;
}

export interface Surroundings {
	cwd: string;
	env: NodeJS.ProcessEnv;
}

export interface Setup extends Surroundings {
	/** `read` may look at the workspace, `run` may also run commands there, and `write` also has tools that edit. */
	access: 'read' | 'run' | 'write';
	/** The workspace's. Every command of the agent runs in it, and ends with the question. */
	sandbox: Sandbox;
	/** The paths that Fuel linked into the workspace (`workspace.link`), from `cwd`. */
	links: readonly string[];
	/** The project's folder in the user's checkout, where the team's rules are read. Without it, that is `cwd`. */
	checkout?: string;
	systemPrompt: string;
	/** The first message comes with these files, from `cwd`, as far as they fit. */
	files?: readonly string[];
	/** False where no Jupyter notebook needs a tool of its own. */
	hasNotebooks?: boolean;
	/** The contract of the answer, as JSON Schema draft 7 with no optional field. The caller validates the answer. */
	schema: z.core.JSONSchema.BaseSchema;
}

export interface Question {
	prompt: string;
	/** Aborting ends the agent and everything it started before `ask` resolves. */
	signal: AbortSignal;
	maxCostUsd?: number;
	/** The raw output, for the step's logs. It never holds a key. */
	log: (stream: 'stdout' | 'stderr', text: string) => void;
	onEvent: (event: AgentEvent) => void;
	/** Each process group that the agent starts, so that one which outlives a killed Fuel can be found. */
	onSpawn?: (pid: number) => void;
}

/** What the user can watch. */
export type AgentEvent =
	| { type: 'said'; text: string }
	/** `text` is one line, `multiline` the same with its line breaks if it has any, and `edit` what the call takes out of a file and puts in. */
	| { type: 'call'; text: string; multiline?: string; edit?: { old: string; new: string } }
	/** What a command printed, or why a call failed. */
	| { type: 'result'; text: string; isError: boolean }
	| { type: 'retry'; text: string }
	/** Something that the agent was to have, and did not: a denied tool, or a server that did not start. */
	| { type: 'hindered'; text: string }
	/** What this question has cost so far. */
	| { type: 'usage'; usage: Usage };

export type AgentRequest = Setup & Question;

export interface Usage {
	/** Null when the agent does not report it. */
	costUsd: number | null;
	inputTokens: number;
	outputTokens: number;
}

/** `login`, `model` and `unavailable` end a whole run. `usage_limit` waits. None of the four uses an attempt. */
export type FailureKind =
	'login' | 'model' | 'unavailable' | 'usage_limit' | 'budget' | 'api' | 'too_long' | 'crashed' | 'silent' | 'aborted';

export interface Failure {
	kind: FailureKind;
	message: string;
	/** The next step. */
	hint?: string;
	/** When a usage limit lifts, in milliseconds since 1970. */
	resetsAt?: number;
	/** The service is overloaded or out of reach. That passes, so it waits as a usage limit does. */
	isOutage?: boolean;
	/** The model cannot be had, as opposed to another having answered in its place. */
	isNotOffered?: boolean;
	/** Of the API's answer. */
	status?: number;
}

export type AgentResult =
	/** `output` is undefined when the agent gave none; `text` is its last message. */
	| { status: 'answered'; output: unknown; text: string; usage: Usage }
	| { status: 'failed'; failure: Failure; usage: Usage };

export interface AgentReport {
	/** The program or package, and its version. */
	program: string;
	/** What pays, such as "an API key (ANTHROPIC_API_KEY)" or "your Claude login". */
	payer: string;
	/** Why the agent cannot work, if it cannot. */
	problem?: Failure;
}

/** The context of an agent that answers each question afresh. */
export function withoutMemory(setup: Setup, answer: (request: AgentRequest) => Promise<AgentResult>): AgentContext {
	return {
		ask: (question) => answer({ ...setup, ...question }),
		remembers: () => false,
		tell: () => false,
		close: () => Promise.resolve(),
	};
}
