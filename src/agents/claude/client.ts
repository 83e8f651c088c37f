import { randomUUID } from 'node:crypto';
import { errorMessage } from '../../system/errors.ts';
import { type Child, findProgram, startProcess } from '../../system/processes.ts';
import type { Failure } from '../agent.ts';
import { silent, stopped } from '../failures.ts';
import { followOutput } from '../json-lines.ts';
import type { Rules } from '../rules/rules.ts';
import { serverName } from '../tool.ts';
import { answerControl, type Handlers } from './control.ts';
import { died, missingProgram, tooOld } from './failures.ts';
import { denyFlags, Hooks } from './hooks.ts';
import { type ControlRequest, type Message, parseMessage } from './messages.ts';
import { ModelLock } from './model.ts';
import type { Transcript } from './transcript.ts';
import { type ClaudeEvent, type Guards, Turn, type TurnResult } from './turn.ts';
import { statSync } from 'node:fs';
import type { ContentBlock } from './content.ts';

export interface ClaudeOptions extends Handlers, Guards {
	/** In place of FUEL_CLAUDE_BIN or `claude`. */
	program?: string;
	/** Beyond those that open the stream. */
	args: readonly string[];
	cwd: string;
	env: NodeJS.ProcessEnv;
	/** What it is denied, and the instructions that arrive with the files that it uses. */
	rules?: Rules;
	/** Without one, Claude Code records nothing. */
	transcript?: Transcript;
	/** What the model is told when Claude Code has replaced its context with a summary. */
	afterCompaction?: () => string;
	systemPrompt?: string;
	appendSystemPrompt?: string;
	/** Draft 7. */
	jsonSchema?: object;
	/** How long it may say nothing while Fuel waits for it. */
	silenceMs?: number;
	/** Asks for the cost after each reply, as Claude Code itself only gives it when the turn ends. */
	tracksCost?: boolean;
	/** No message is searched for an `@path` or a `/command`. */
	isVerbatim?: boolean;
	log?: (stream: 'stdout' | 'stderr', text: string) => void;
	onSpawn?: (pid: number) => void;
}

export interface ClaudeInfo {
	version: string | undefined;
	/** What pays. Undefined when nobody is logged in. */
	payer: string | undefined;
}

export type Start = { info: ClaudeInfo; failure?: undefined } | { failure: Failure };

const streamArgs =
	'--print --verbose --input-format stream-json --output-format stream-json --include-partial-messages --permission-prompt-tool stdio';
const startLimitMs = 60_000;

/** One Claude Code process, which takes one message after another. A failure is a value: no method rejects. */
export class ClaudeClient {
	readonly started: Promise<Start>;
	private readonly options: ClaudeOptions;
	private readonly child: Child | undefined;
	private readonly hooks: Hooks;
	private readonly lock: ModelLock | undefined;
	private readonly waiting = new Map<string, AbortController>();
	private onStart: ((start: Start) => void) | undefined;
	private current: { turn: Turn; resolve(result: TurnResult): void } | undefined;
	private ended: Failure | undefined;
	private timer: NodeJS.Timeout | undefined;
	private totalCost = 0;
	/** Messages that it has not begun on. Undefined until it has shown that it reports on them. */
	private unread: Set<string> | undefined;

	constructor(options: ClaudeOptions) {
		this.options = options;
		this.started = new Promise((resolve) => {
			this.onStart = resolve;
		});
		const { cwd, model, tools, systemPrompt, appendSystemPrompt, jsonSchema } = options;
		this.hooks = new Hooks(options.rules, options.onlyTools !== undefined, options.afterCompaction);
		this.lock = model === undefined ? undefined : new ModelLock(model);
		const name = options.program ?? (options.env.FUEL_CLAUDE_BIN || 'claude');
		const program = findProgram(name, options.env);
		if (!program) {
			this.end(missingProgram(name));
			return;
		}
		// CLAUDECODE would make it refuse to start from a shell that another Claude Code opened.
		const env = { ...options.env, ...options.transcript?.env, CLAUDECODE: undefined };
		// A rule against every server's tools is not meant for Fuel's own.
		const denied = options.rules?.denied.rules.filter((rule) => !(tools?.length && /^mcp__(\*|fuel)/.test(rule)));
		this.child = startProcess(
			program,
			[
				...streamArgs.split(' '),
				...(model ? ['--model', model] : []),
				...denyFlags(denied ?? []),
				...(options.transcript?.args ?? ['--no-session-persistence']),
				...options.args,
			],
			{ cwd, env, onSpawn: options.onSpawn },
		);
		void this.readOutput(this.child);
		this.request('initialize', {
			sdkMcpServers: tools?.length ? [serverName] : [],
			hooks: this.hooks.matchers,
			systemPrompt,
			appendSystemPrompt,
			jsonSchema,
		});
		this.watchSilence();
	}

	get pid(): number | undefined {
		return this.child?.pid;
	}

	get isAlive(): boolean {
		return this.ended === undefined;
	}

	/** Resolves when the turn ends. One at a time. */
	send(content: string | ContentBlock[], onEvent: (event: ClaudeEvent) => void): Promise<TurnResult> {
		return new Promise((resolve) => {
			this.current = { turn: new Turn(this.options, this.totalCost, onEvent), resolve };
			if (this.ended) return this.end(this.ended);
			this.say(content);
			return this.watchSilence();
		});
	}

	/** Adds a message to the running turn, which then does not end before the model has read it. */
	tell(text: string): boolean {
		if (!this.current || !this.unread) return false;
		this.unread.add(this.say(text));
		return true;
	}

	/** For a file that a message holds. Claude Code edits only what it takes to have been read. */
	markAsRead(path: string): void {
		this.request('seed_read_state', { path, mtime: Math.floor(statSync(path).mtimeMs) });
	}

	/** Ends the turn with an `aborted` failure. The process takes the next message. */
	interrupt(): void {
		for (const controller of this.waiting.values()) controller.abort();
		if (this.current) this.request('interrupt');
	}

	/** Resolves when the process is gone. */
	async close(): Promise<void> {
		this.end(stopped);
		await this.child?.exited;
	}

	private async readOutput(child: Child): Promise<void> {
		const { log } = this.options;
		const onLine = (line: string): void => {
			const message = parseMessage(line);
			// The deltas only repeat the whole messages that follow them, and the callbacks repeat each call.
			const isCallback = message?.type === 'control_request' && message.request?.subtype === 'hook_callback';
			if (message?.type !== 'stream_event' && !isCallback) log?.('stdout', `${line}\n`);
			if (this.ended) return;
			if (message) this.handle(message);
			this.watchSilence(message?.type === 'system' && message.subtype === 'api_retry' ? message.retry_delay_ms : 0);
		};
		this.end(died(await followOutput(child, onLine, (text) => log?.('stderr', text))));
	}

	private handle(message: Message): void {
		const switched = this.lock?.read(message);
		if (switched) this.end(switched);
		else if (message.type === 'control_request') void this.answer(message.request_id, message.request);
		else if (message.type === 'control_cancel_request') this.waiting.get(message.request_id)?.abort();
		else if (message.type === 'control_response') {
			const total = /cost: +\$(\d+\.\d+)/.exec(message.response.response?.text ?? '')?.[1];
			if (total) this.current?.turn.spend(Number(total));
			if (message.response.request_id !== 'initialize') return;
			const { claude_code_version: version, account } = message.response.response ?? {};
			const old = tooOld(version);
			if (old) return this.end(old);
			this.onStart?.({ info: { version, payer: payerOf(account) } });
			this.onStart = undefined;
		} else if (message.type === 'command_lifecycle') {
			this.unread ??= new Set();
			if (message.state !== 'queued') this.unread.delete(message.command_uuid);
		} else if (message.type === 'result') {
			this.totalCost = message.total_cost_usd || this.totalCost;
			const result = this.current?.turn.finish(message);
			if (!result || (this.unread?.size && !['aborted', 'budget'].includes(result.failure?.kind ?? ''))) return;
			this.current?.resolve(result);
			this.current = undefined;
		} else {
			if (this.options.tracksCost && message.type === 'stream_event' && message.event.type === 'message_stop')
				this.request('get_session_cost');
			const saved = message.type === 'user' && message.tool_use_result?.persistedOutputPath;
			if (saved) this.hooks.noteSavedOutput(saved);
			const failure = this.current?.turn.read(message);
			if (failure) this.end(failure);
		}
	}

	private async answer(request_id: string, request: ControlRequest | undefined): Promise<void> {
		const controller = new AbortController();
		this.waiting.set(request_id, controller);
		try {
			if (!request) throw new Error('Fuel does not know this request.');
			const response = await answerControl(request, this.options, this.hooks, controller.signal);
			this.write({ type: 'control_response', response: { subtype: 'success', request_id, response } });
		} catch (error) {
			this.write({ type: 'control_response', response: { subtype: 'error', request_id, error: errorMessage(error) } });
		}
		this.waiting.delete(request_id);
		this.watchSilence();
	}

	// Time that the user takes to answer, or that a retry announces, is not silence.
	private watchSilence(extraMs = 0): void {
		clearTimeout(this.timer);
		const { silenceMs } = this.options;
		const limit = this.onStart ? Math.min(silenceMs ?? startLimitMs, startLimitMs) : this.current && silenceMs;
		if (this.ended || !limit || this.waiting.size > 0) return;
		this.timer = setTimeout(() => this.end(silent('Claude Code', limit)), Math.min(limit + extraMs, 2 ** 31 - 1));
	}

	private end(failure: Failure): void {
		if (!this.ended) void this.child?.stop();
		this.ended ??= failure;
		clearTimeout(this.timer);
		for (const controller of this.waiting.values()) controller.abort();
		this.onStart?.({ failure: this.ended });
		this.current?.resolve(this.current.turn.fail(this.ended));
		[this.onStart, this.current] = [undefined, undefined];
	}

	private say(content: string | ContentBlock[]): string {
		const uuid = randomUUID();
		this.write({ type: 'user', uuid, client_composed: this.options.isVerbatim, message: { role: 'user', content } });
		return uuid;
	}

	private request(
		subtype: 'initialize' | 'interrupt' | 'get_session_cost' | 'seed_read_state',
		fields: object = {},
	): void {
		this.write({
			type: 'control_request',
			request_id: subtype === 'initialize' ? subtype : `${subtype}-${performance.now()}`,
			request: { subtype, ...fields },
		});
	}

	private write(message: object): void {
		if (!this.ended) this.child?.stdin.write(`${JSON.stringify(message)}\n`);
	}
}

function payerOf(
	account: { tokenSource?: string; apiKeySource?: string; apiProvider?: string } | undefined,
): string | undefined {
	const { tokenSource, apiKeySource, apiProvider = 'firstParty' } = account ?? {};
	if (apiProvider !== 'firstParty') return `your ${apiProvider} account`;
	if (apiKeySource && apiKeySource !== 'none') return `an API key (${apiKeySource})`;
	if (tokenSource === 'ANTHROPIC_AUTH_TOKEN' || tokenSource === 'apiKeyHelper') return `an API key (${tokenSource})`;
	return tokenSource === 'none' ? undefined : 'your Claude login';
}
