import type { AgentSettings } from '../../project/config/agents.ts';
import type { AgentRequest } from '../agent.ts';
import type { ToolReply, ToolSpec } from '../tool.ts';

/** What one API does differently from the other. Its methods throw the SDK's own errors. */
export interface Api {
	title: string;
	settings: AgentSettings<'openai' | 'anthropic'>;
	/** Where the key and the address are, unless the settings say. */
	variables: { key: string; address: string };
	/** Loads the SDK. */
	connect(key: string, address: string | undefined): Promise<Connection>;
}

export interface Connection {
	/** The SDK and its version. */
	program: string;
	/** A request that needs the key and costs nothing. */
	probe(options: { timeout: number; maxRetries: number }): Promise<unknown>;
	open(system: string, tools: ToolSpec[]): Conversation;
	isUnreachable(error: unknown): boolean;
}

/** Sends the results of the last reply's calls, then the text, and gives the next reply. A turn that throws is forgotten. */
export type Conversation = (turn: Turn, watch: Watch) => Promise<Reply>;

export interface Turn {
	results: ToolResult[];
	text?: string;
}

export interface Watch extends Pick<AgentRequest, 'signal' | 'log'> {
	/** Called for each piece of the reply. */
	onProgress: () => void;
}

export interface ToolCall {
	id: string;
	name: string;
	/** The model's, not yet validated. */
	input: unknown;
}

export interface ToolResult extends ToolReply {
	id: string;
}

export interface Reply {
	text: string;
	calls: ToolCall[];
	end: 'complete' | 'truncated' | 'refused';
	inputTokens: number;
	outputTokens: number;
}
