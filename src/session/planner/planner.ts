import type { ImageBlock } from '../../agents/claude/content.ts';
import type { Failure, Usage } from '../../agents/agent.ts';
import { ClaudeClient, type ClaudeOptions, type Start } from '../../agents/claude/client.ts';
import { toolPrefix } from '../../agents/claude/control.ts';
import { readOnlyLaunch, readTools } from '../../agents/claude/read-only.ts';
import type { ClaudeEvent, ContextSize, TurnResult } from '../../agents/claude/turn.ts';
import { readRules, type Rules } from '../../agents/rules/rules.ts';
import { defaultModel } from '../../project/config/planner.ts';
import type { PlanningUsage } from '../../project/conversations.ts';
import type { Project } from '../../project/project.ts';
import { needsLeave } from './activity.ts';
import { gitHistoryTool } from './git-history.ts';
import type { Memory } from './memory.ts';
import { insideOnly, type Permit } from './permissions.ts';
import { fullStrength, type PlannerSettings } from './settings.ts';

export interface Message {
	text: string;
	images: ImageBlock[];
}

export type PlannerEvent =
	| ClaudeEvent
	| { type: 'notice'; text: string }
	/** A call that needed leave got it, or did not. */
	| { type: 'decided'; name: string; input: Record<string, unknown>; isAllowed: boolean };

interface Role extends Pick<ClaudeOptions, 'tools' | 'jsonSchema' | 'afterCompaction'> {
	systemPrompt: string;
	memory?: Memory;
	/** What it adds its own to. */
	usage?: PlanningUsage;
	/** For the one that talks with the user. Any other may only read inside the project. */
	user?: {
		/** Beyond those that read. */
		builtInTools: readonly string[];
		permit: (rules: Rules) => Permit;
		isWatched: boolean;
	};
}

const interruptLimitMs = 3000;
/** For one message, when nobody watches. */
const callLimit = 100;
const tooManyCalls: Failure = {
	kind: 'budget',
	message: `The model made more than ${callLimit} tool calls for one message, so Fuel stopped it.`,
	hint: 'Ask for less at once, or name the files that matter.',
};

/** A read-only Claude Code that serves turn after turn, and is started again when it has gone. */
export class Planner {
	readonly usage: PlanningUsage;
	readonly rules: Rules;
	readonly memory: Memory | undefined;
	context: ContextSize | undefined;
	private readonly settings: PlannerSettings;
	private readonly options: ClaudeOptions;
	private readonly maxCalls: number;
	private client: ClaudeClient | undefined;
	private clientModel: string | undefined;
	private onEvent: (event: PlannerEvent) => void = () => undefined;
	private calls = 0;
	private isFresh = true;
	private interruptTimer: NodeJS.Timeout | undefined;
	private isInTurn = false;
	private isClosed = false;

	constructor(
		project: Project,
		settings: PlannerSettings,
		{ user, jsonSchema, memory, usage, afterCompaction, ...role }: Role,
	) {
		const { root: cwd, gitRoot } = project;
		const { env, startedIn, silenceMs } = settings;
		const rules = readRules({ cwd, env, startedIn });
		const builtIn = [...readTools, ...(user?.builtInTools ?? [])];
		const tools = [...(role.tools ?? []), ...(gitRoot ? [gitHistoryTool(gitRoot, rules, env)] : [])];
		const permit = (user?.permit ?? insideOnly)(rules);
		this.rules = rules;
		this.memory = memory;
		this.usage = usage ?? { costUsd: 0, inputTokens: 0, outputTokens: 0 };
		this.settings = settings;
		this.maxCalls = user?.isWatched ? Number.POSITIVE_INFINITY : callLimit;
		this.options = {
			// People read a plan for longer than the short cache lasts.
			...readOnlyLaunch(builtIn, env, fullStrength(user ? '1h' : '5m')),
			cwd,
			rules,
			tools,
			jsonSchema,
			afterCompaction,
			silenceMs,
			systemPrompt: rules.instruct(role.systemPrompt),
			onlyTools: [
				...builtIn,
				...tools.map(({ name }) => toolPrefix + name),
				...(jsonSchema ? ['StructuredOutput'] : []),
			],
			permit: async (name, input, signal) => {
				const permission = await permit(name, input, signal);
				if (needsLeave(rules, name, input))
					this.onEvent({ type: 'decided', name, input, isAllowed: permission.behavior === 'allow' });
				return permission;
			},
		};
	}

	async start(): Promise<Start> {
		const client = this.running();
		const start = await client.started;
		return (await this.isReplaced(client, start.failure)) ? this.start() : start;
	}

	/** `compose` hears whether the process is one that knows nothing yet. */
	async send(compose: (isFresh: boolean) => Message, onEvent: (event: PlannerEvent) => void): Promise<TurnResult> {
		const client = this.running();
		const wasFresh = this.isFresh;
		const message = compose(wasFresh);
		const result = await this.turn(message, onEvent);
		if (await this.isReplaced(client, result.failure)) return this.send(compose, onEvent);
		const { settings } = this;
		if (!result.failure?.isNotOffered || settings.isModelChosen || this.clientModel !== defaultModel) return result;

		if (settings.model === defaultModel) settings.model = 'opus';
		await this.client?.close();
		this.running();
		return this.turn(this.isFresh && !wasFresh ? compose(true) : message, (event) => {
			if (event.type !== 'model' || settings.model !== 'opus') return onEvent(event);
			settings.model = event.model;
			onEvent({
				type: 'notice',
				text: `${defaultModel} is no longer offered, so Fuel is using the newest Opus, ${event.model}.`,
			});
		});
	}

	/** Towards the limit of a message. A scout's calls count too. */
	countCall(): void {
		if (++this.calls === this.maxCalls + 1) this.interrupt();
	}

	addUsage({ costUsd, inputTokens, outputTokens }: Usage): void {
		this.usage.costUsd += costUsd ?? 0;
		this.usage.inputTokens += inputTokens;
		this.usage.outputTokens += outputTokens;
	}

	interrupt(): void {
		if (!this.isInTurn) return;
		const { client } = this;
		client?.interrupt();
		clearTimeout(this.interruptTimer);
		this.interruptTimer = setTimeout(() => void client?.close(), interruptLimitMs);
	}

	/** For good: a message that is already on its way starts no other process. */
	async close(): Promise<void> {
		this.isClosed = true;
		await this.client?.close();
		this.memory?.close();
	}

	/** The next message goes to a process that knows nothing. */
	async forget(): Promise<void> {
		this.context = undefined;
		await this.client?.close();
	}

	/** Whether a process that failed over its transcript has made way for another. */
	private async isReplaced(client: ClaudeClient, failure: Failure | undefined): Promise<boolean> {
		if (!failure) return false;
		const { failure: atStart } = await client.started;
		if (this.isClosed) return false;
		if (client === this.client && this.memory?.givesUp(atStart ?? failure, atStart !== undefined)) {
			void client.close();
			this.running();
		}
		return client !== this.client;
	}

	private async turn({ text, images }: Message, onEvent: (event: PlannerEvent) => void): Promise<TurnResult> {
		const client = this.running();
		this.onEvent = onEvent;
		this.calls = 0;
		this.isFresh = false;
		this.isInTurn = true;
		const result = await client.send(images.length > 0 ? [...images, { type: 'text', text }] : text, (event) => {
			if (event.type === 'tool') this.countCall();
			if (event.type === 'message_start') this.memory?.noteAnswer();
			onEvent(event);
		});
		this.isInTurn = false;
		clearTimeout(this.interruptTimer);
		this.addUsage(result.usage);
		this.context = result.context ?? this.context;
		// The process would send the same overlong conversation again.
		if (result.failure?.kind === 'too_long') await client.close();
		return { ...result, failure: this.calls > this.maxCalls ? tooManyCalls : result.failure && advise(result.failure) };
	}

	private running(): ClaudeClient {
		if (this.client && (this.client.isAlive || this.isClosed)) return this.client;
		this.isFresh = true;
		this.clientModel = this.settings.model;
		this.client = new ClaudeClient({ ...this.options, model: this.clientModel, transcript: this.memory?.open() });
		return this.client;
	}
}

function advise(failure: Failure): Failure {
	if (failure.kind === 'too_long')
		return { ...failure, hint: 'Send less at once: put long text in a file of the project, and name the file.' };
	if (failure.kind !== 'model') return failure;
	return { ...failure, hint: 'Choose the newest Opus with `--model opus`, or set planner.model in .fuel/config.yaml.' };
}
