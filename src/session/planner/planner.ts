import type { ImageBlockParam } from '@anthropic-ai/sdk/resources/messages';
import type { Failure, Usage } from '../../agents/agent.ts';
import { ClaudeClient, type ClaudeOptions, type Start } from '../../agents/claude/client.ts';
import { type Handlers, toolPrefix } from '../../agents/claude/control.ts';
import { normalizeModel } from '../../agents/claude/model.ts';
import { readOnlyLaunch, readTools } from '../../agents/claude/read-only.ts';
import type { ClaudeEvent, TurnResult } from '../../agents/claude/turn.ts';
import { loadConfig } from '../../project/config/load.ts';
import type { Project } from '../../project/project.ts';

export interface PlannerSettings {
	model: string;
	silenceMs: number;
	env: NodeJS.ProcessEnv;
}

export interface Message {
	text: string;
	images: ImageBlockParam[];
}

type Role = Handlers & Pick<ClaudeOptions, 'systemPrompt' | 'jsonSchema'> & { asksQuestions: boolean };

const interruptLimitMs = 3000;

/** Only the flag and the configuration choose the model: never the environment, or Claude Code's settings. */
export function plannerSettings(project: Project, model: string | undefined, env: NodeJS.ProcessEnv): PlannerSettings {
	const { planner } = loadConfig(project);
	return { model: normalizeModel(model || planner.model), silenceMs: planner.silence_seconds * 1000, env };
}

/** A read-only Claude Code that serves turn after turn, and is started again when it has gone. */
export class Planner {
	readonly usage = { costUsd: 0, inputTokens: 0, outputTokens: 0 };
	private readonly options: ClaudeOptions;
	private client: ClaudeClient | undefined;
	private isFresh = true;
	private interruptTimer: NodeJS.Timeout | undefined;
	private isInTurn = false;
	private isClosed = false;

	constructor(project: Project, settings: PlannerSettings, { asksQuestions, ...role }: Role) {
		const builtIn = [...readTools, ...(asksQuestions ? ['AskUserQuestion'] : [])];
		const own = [
			...(role.tools ?? []).map(({ name }) => toolPrefix + name),
			...(role.jsonSchema ? ['StructuredOutput'] : []),
		];
		this.options = {
			...role,
			...settings,
			...readOnlyLaunch(builtIn, settings.env),
			cwd: project.root,
			onlyTools: [...builtIn, ...own],
		};
	}

	start(): Promise<Start> {
		return this.running().started;
	}

	/** `compose` hears whether the process is one that knows nothing yet. */
	async send(compose: (isFresh: boolean) => Message, onEvent: (event: ClaudeEvent) => void): Promise<TurnResult> {
		const client = this.running();
		const { text, images } = compose(this.isFresh);
		this.isFresh = false;
		this.isInTurn = true;
		const result = await client.send(images.length > 0 ? [...images, { type: 'text', text }] : text, onEvent);
		this.isInTurn = false;
		clearTimeout(this.interruptTimer);
		this.addUsage(result.usage);
		// The process would send the same overlong conversation again.
		if (result.failure?.kind === 'too_long') await client.close();
		return { ...result, failure: result.failure && advise(result.failure) };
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
	}

	private running(): ClaudeClient {
		if (this.client && (this.client.isAlive || this.isClosed)) return this.client;
		this.isFresh = true;
		this.client = new ClaudeClient(this.options);
		return this.client;
	}
}

function advise(failure: Failure): Failure {
	if (failure.kind === 'too_long')
		return { ...failure, hint: 'Send less at once: put long text in a file of the project, and name the file.' };
	if (failure.kind !== 'model') return failure;
	return { ...failure, hint: 'Choose the newest Opus with `--model opus`, or set planner.model in .fuel/config.yaml.' };
}
