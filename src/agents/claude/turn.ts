import type { Failure, Usage } from '../agent.ts';
import { type ErrorClues, failureOf, notLoggedIn, tooOld } from './failures.ts';
import type { Message, ResultMessage } from './messages.ts';

export type ClaudeEvent =
	/** The turn has begun, with the model that Claude Code took the name for. */
	| { type: 'model'; model: string }
	/** The model has begun a reply, so it has read every tool result so far. */
	| { type: 'message_start' }
	/** A piece of the reply, as it streams. */
	| { type: 'text'; text: string }
	/** A finished block of the reply, with the whole of its text. */
	| { type: 'text_end'; text: string }
	/** What a newer model says between its tool calls. */
	| { type: 'note'; text: string }
	/** The model has begun to write a tool's input. */
	| { type: 'tool_start'; name: string }
	| { type: 'tool'; name: string; input: Record<string, unknown> }
	| { type: 'tool_result'; name: string; text: string; isError: boolean }
	| { type: 'denied'; name: string; input: Record<string, unknown> }
	| { type: 'server_down'; name: string; status: string }
	/** What the turn has cost so far. Only with the client's `tracksCost`. */
	| { type: 'cost'; usd: number }
	| { type: 'retry'; attempt: number; limit: number; delayMs: number; status: number | undefined };

export interface ContextSize {
	tokens: number;
	limit: number;
}

export interface TurnResult {
	/** The last message. */
	text: string;
	/** The structured output, if there was one. */
	output: unknown;
	usage: Usage;
	/** How full the context was at the last reply. */
	context?: ContextSize;
	failure: Failure | undefined;
}

export interface Guards {
	/** When set, it is passed explicitly, and an answer from any other model stops the process. */
	model?: string;
	/** When set, a turn that is offered any other tool stops the process. */
	onlyTools?: readonly string[];
}

/** Reads the lines of one turn. */
export class Turn {
	private readonly clues: ErrorClues = {};
	private readonly calls = new Map<string | undefined, string>();
	private readonly usage = { inputTokens: 0, outputTokens: 0 };
	private readonly guards: Guards;
	private readonly costBefore: number;
	private readonly emit: (event: ClaudeEvent) => void;
	private costUsd = 0;
	private latest: { model?: string; usage?: ResultMessage['usage'] } = {};

	/** `costBefore` is the process's total before this turn. */
	constructor(guards: Guards, costBefore: number, emit: (event: ClaudeEvent) => void) {
		this.costBefore = costBefore;
		this.guards = guards;
		this.emit = emit;
	}

	/** Gives a failure if the process must not go on. */
	read(message: Message): Failure | undefined {
		if (message.type === 'system') return this.readSystem(message);
		if (message.type === 'rate_limit_event') {
			const { status, resetsAt } = message.rate_limit_info;
			this.clues.resetsAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
		} else if (message.type === 'stream_event') {
			const { message: start, content_block: block, delta } = message.event;
			if (start) this.emit({ type: 'message_start' });
			if (delta?.text) this.emit({ type: 'text', text: delta.text });
			if (block?.type === 'tool_use' && block.name) this.emit({ type: 'tool_start', name: block.name });
		} else if (message.type === 'assistant') {
			this.clues.code = message.error;
			// Claude Code words its own errors as replies of this model. The result repeats them.
			if (message.message.model === '<synthetic>') return undefined;
			this.latest = message.message;
			for (const { type, id, text, thinking, name, input } of message.message.content) {
				if (type === 'text' && text) this.emit({ type: 'text_end', text });
				if (type === 'thinking' && thinking?.trim()) this.emit({ type: 'note', text: thinking.trim() });
				if (type !== 'tool_use' || !name) continue;
				this.calls.set(id, name);
				this.emit({ type: 'tool', name, input: input ?? {} });
			}
		} else if (message.type === 'user') {
			for (const { tool_use_id: id, content: text = '', is_error: isError = false } of message.message.content) {
				const name = id && this.calls.get(id);
				if (name) this.emit({ type: 'tool_result', name, text, isError });
			}
		}
		return undefined;
	}

	/** Takes the process's total so far. */
	spend(totalUsd: number): void {
		this.costUsd = Math.max(0, totalUsd - this.costBefore);
		this.emit({ type: 'cost', usd: this.costUsd });
	}

	/** For a process that ended in the middle of the turn. */
	fail(failure: Failure): TurnResult {
		return { text: '', output: undefined, usage: { ...this.usage, costUsd: this.costUsd }, failure };
	}

	/** A message that came too late for one result gets another, and the usage adds up. */
	finish(result: ResultMessage): TurnResult {
		const { model = '', usage } = this.latest;
		const tokens = tokensIn(usage) + (usage?.output_tokens ?? 0);
		const limit = (result.modelUsage?.[model] ?? Object.values(result.modelUsage ?? {})[0])?.contextWindow;
		this.usage.inputTokens += tokensIn(result.usage);
		this.usage.outputTokens += result.usage?.output_tokens ?? 0;
		// After a crash the total is zero, which takes back nothing that was spent.
		if (result.total_cost_usd) this.costUsd = Math.max(0, result.total_cost_usd - this.costBefore);
		for (const { tool_name: name, tool_input: input } of result.permission_denials ?? [])
			this.emit({ type: 'denied', name, input });
		return {
			text: result.result ?? '',
			output: result.structured_output,
			usage: { ...this.usage, costUsd: this.costUsd },
			context: tokens && limit ? { tokens, limit } : undefined,
			failure: failureOf(result, this.clues, this.guards.model),
		};
	}

	private readSystem(message: Extract<Message, { type: 'system' }>): Failure | undefined {
		const { onlyTools } = this.guards;
		if (message.subtype === 'model_fallback') return undefined;
		if (message.subtype === 'api_retry') {
			const { attempt = 1, max_retries: limit = 0, retry_delay_ms: delayMs = 0, error_status: status } = message;
			// One retry lets an expired token be renewed. Nine more would only take minutes to say the same.
			if (status === 401 && attempt > 1) return notLoggedIn();
			this.emit({ type: 'retry', attempt, limit, delayMs, status });
			return undefined;
		}
		if (message.model) this.emit({ type: 'model', model: message.model });
		for (const server of message.mcp_servers ?? [])
			if (server.status === 'failed' || server.status === 'needs-auth') this.emit({ type: 'server_down', ...server });
		const extra = message.tools.filter((tool) => onlyTools && !onlyTools.includes(tool));
		if (extra.length === 0) return tooOld(message.claude_code_version);
		return {
			kind: 'unavailable',
			message: `Claude Code offered tools that are not read-only (${extra.join(', ')}), so Fuel stopped it.`,
			hint: 'Check for a wrapper around `claude` or managed settings that add tools, and upgrade Fuel.',
		};
	}
}

function tokensIn(usage: ResultMessage['usage']): number {
	return (usage?.input_tokens ?? 0) + (usage?.cache_creation_input_tokens ?? 0) + (usage?.cache_read_input_tokens ?? 0);
}
