import type { AgentContext, AgentResult, Question } from '../../agents/agent.ts';
import { prompt } from '../../project/prompts.ts';
import { adviceTo } from './brief.ts';
import { schemaOf } from './contracts.ts';
import { type Input, renderBackground, renderMessage } from './message.ts';
import type { Step } from './step.ts';

const pollMs = 200;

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

	async ask(step: Step, input: Input, question: Omit<Question, 'prompt'>): Promise<AgentResult> {
		const context = await this.open(step, input);
		const earlier = context.remembers() ? this.told : undefined;
		// The user may have spoken since the input was written.
		const whole = { ...input, user_advice: adviceTo(step.db, step.task.id).map(step.site.redact) };
		const message = renderMessage(whole, earlier);
		this.told = whole;
		const listening = setInterval(() => this.passOn(step, context), pollMs);
		try {
			return await context.ask({ ...question, prompt: prompt('run/notices#question', { message, role: step.role }) });
		} finally {
			clearInterval(listening);
		}
	}

	async close(): Promise<void> {
		const { opened } = this;
		this.opened = undefined;
		await opened?.context.close();
	}

	private async open({ name, agent, role, db, task, site }: Step, input: Input): Promise<AgentContext> {
		const cwd = site.workspace.enter({ mayChange: role === 'do' || !agent.enforcesReadOnly });
		const systemPrompt = [prompt('run/common'), prompt(`run/${role}`), renderBackground(input)].join('\n\n').trim();
		// The plan may have been accepted again, or the task been given to another agent.
		const key = [name, cwd, systemPrompt].join('\n');
		if (this.opened?.key === key) return this.opened.context;
		await this.close();
		const notebooks = role === 'do' ? await site.workspace.git.fields(['ls-files', '-z', '--', '*.ipynb']) : [];
		const context = agent.open({
			access: role === 'do' ? 'write' : 'read',
			cwd,
			links: site.config.workspace.link,
			checkout: db.project.root,
			systemPrompt,
			hasNotebooks: [...notebooks, ...task.files].some((path) => path.endsWith('.ipynb')),
			schema: schemaOf(role),
			env: site.env,
		});
		this.opened = { context, key };
		return context;
	}

	/** Gives the agent what the user has said since, from this terminal or another. */
	private passOn({ db, task, site }: Step, context: AgentContext): void {
		try {
			const advice = adviceTo(db, task.id).map(site.redact);
			for (const text of advice.slice(this.heard)) {
				if (!context.tell(prompt('run/notices#told', { text }))) return;
				this.told = { ...this.told, user_advice: advice.slice(0, this.heard + 1) };
				site.emit({ type: 'told', text });
			}
		} catch {
			// Nothing can catch an error of a timer. The message waits for the next step.
		}
	}
}
