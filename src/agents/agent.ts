// The one interface behind which every outside agent stands.
import type * as z from 'zod';

export interface Agent {
	/** Answers one prompt in a fresh context. An expected failure is a result, not an exception. */
	run(request: AgentRequest): Promise<AgentResult>;
	/** Checks the program, its version and its login, without spending tokens. */
	inspect(context: AgentContext): Promise<AgentReport>;
	/** False when a dollar budget cannot be enforced. */
	readonly reportsCost: boolean;
	/** With `read` access it has no tool that could write, which spares the loop a scan of the workspace. */
	readonly enforcesReadOnly?: boolean;
}

export type AgentContext = Pick<AgentRequest, 'cwd' | 'env'>;

export interface AgentRequest {
	/** `read` may look at the workspace; `write` may edit and run there. */
	access: 'read' | 'write';
	cwd: string;
	/** The paths that Fuel linked into the workspace (`workspace.link`), from `cwd`. Only these may lead out of it. */
	links: readonly string[];
	systemPrompt: string;
	prompt: string;
	/** The contract of the answer, as JSON Schema draft 7 with no optional field. The caller validates the answer. */
	schema: z.core.JSONSchema.BaseSchema;
	env: NodeJS.ProcessEnv;
	/** Aborting ends the agent and everything it started before `run` resolves. */
	signal: AbortSignal;
	maxCostUsd?: number;
	/** The raw output, for the step's logs. It never holds a key. */
	log: (stream: 'stdout' | 'stderr', text: string) => void;
	/** A short line for the user: a tool call, or a retry. */
	onActivity: (text: string) => void;
	/** Each process group that the agent starts, so that one which outlives a killed Fuel can be found. */
	onSpawn?: (pid: number) => void;
}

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
