import type { AgentContext, AgentResult, Question, Setup } from '../../agents/agent.ts';
import type { NamedAgent } from '../../agents/routing.ts';
import { prompt } from '../../project/prompts.ts';
import type { StepRole } from '../../tracker/runs/runs.ts';
import { schemaOf } from '../core/contracts.ts';
import { type Input, renderBackground, renderMessage } from './message.ts';

const pollMs = 200;

export interface Asked extends NamedAgent {
	role: StepRole;
	setup: Omit<Setup, 'systemPrompt' | 'schema'>;
	/** All that the user has said to the task by now. */
	advice: () => string[];
	onTold: (text: string) => void;
}

/** An agent's context, and what it has been told. The do step's outlives the step. */
export class StepContext {
	private opened: { context: AgentContext; key: string } | undefined;
	private told: Input | undefined;

	/** How many of the user's messages it has had. */
	get heard(): number {
		return this.told?.user_advice?.length ?? 0;
	}

	get remembers(): boolean {
		return this.opened?.context.remembers() ?? false;
	}

	async ask(asked: Asked, input: Input, question: Omit<Question, 'prompt'>): Promise<AgentResult> {
		const context = await this.open(asked, input);
		const earlier = context.remembers() ? this.told : undefined;
		// The user may have spoken since the input was written.
		const whole = { ...input, user_advice: asked.advice() };
		const message = renderMessage(whole, earlier);
		this.told = whole;
		const listening = setInterval(() => this.passOn(asked, context), pollMs);
		try {
			return await context.ask({ ...question, prompt: prompt('run/notices#question', { message, role: asked.role }) });
		} finally {
			clearInterval(listening);
		}
	}

	async close(): Promise<void> {
		const { opened } = this;
		this.opened = undefined;
		await opened?.context.close();
	}

	private async open({ name, agent, role, setup }: Asked, input: Input): Promise<AgentContext> {
		const systemPrompt = [prompt('run/common'), prompt(`run/${role}`), renderBackground(input)].join('\n\n').trim();
		// The plan may have been accepted again, or the task been given to another agent.
		const key = [name, systemPrompt].join('\n');
		if (this.opened?.key === key) return this.opened.context;
		await this.close();
		const context = agent.open({ ...setup, systemPrompt, schema: schemaOf(role) });
		this.opened = { context, key };
		return context;
	}

	/** Gives the agent what the user has said since, from this terminal or another. */
	private passOn({ advice, onTold }: Asked, context: AgentContext): void {
		try {
			const said = advice();
			for (const text of said.slice(this.heard)) {
				if (!context.tell(prompt('run/notices#told', { text }))) return;
				this.told = { ...this.told, user_advice: said.slice(0, this.heard + 1) };
				onTold(text);
			}
		} catch {
			// Nothing can catch an error of a timer. The message waits for the next step.
		}
	}
}
