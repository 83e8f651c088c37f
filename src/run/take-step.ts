// What surrounds every step: its row, its folder, its agent, and how it ends.
import { join } from 'node:path';
import { chooseAgent, type NamedAgent } from '../agents/routing.ts';
import { prompt } from '../project/prompts.ts';
import { isSandboxOn } from '../sandbox/availability.ts';
import { errorCode } from '../system/errors.ts';
import type { StepRole } from '../tracker/runs/runs.ts';
import type { TaskQuestion } from '../tracker/work/tasks.ts';
import { needsModel } from './core/answerer.ts';
import { latestOutput, type Outputs, type StepOutput } from './core/contracts.ts';
import { criteriaFor } from './core/criteria.ts';
import { failed, RunEnded, stopped } from './core/ending.ts';
import type { Facts } from './core/facts.ts';
import type { Progress } from './core/progress.ts';
import { wholeEpic } from './epic-report.ts';
import type { Run } from './run.ts';
import { actStep } from './steps/act.ts';
import { type AgentLine, ask } from './steps/ask.ts';
import { adviceIn, briefOf } from './steps/brief.ts';
import { checkStep } from './steps/check.ts';
import { type Asked, StepContext } from './steps/context.ts';
import { commitWork, doStep, setAside } from './steps/do.ts';
import type { Input } from './steps/message.ts';
import { observer } from './steps/observer.ts';
import { planStep } from './steps/plan.ts';
import { appendLog, createStepDir, renderProgress, stepDir, writeArtifact, writeRecord } from './steps/records.ts';
import type { StepResult } from './steps/step.ts';

export function takeStep(run: Run, role: StepRole, progress: Progress, facts: Facts): Promise<void> {
	return new Step(run, role, progress, facts).take();
}

class Step {
	private readonly run: Run;
	private readonly role: StepRole;
	private readonly progress: Progress;
	private readonly facts: Facts;
	private readonly agent: NamedAgent;
	private readonly context: StepContext;
	private readonly number: number;
	private readonly dir: string;
	private readonly brief: Input;
	private wasAsked = false;
	/** The answer of an agent that stopped or gave up. */
	private said: (StepOutput & Partial<Outputs['do']>) | undefined;

	constructor(run: Run, role: StepRole, progress: Progress, facts: Facts) {
		const { store, batch, budget } = run;
		const { iteration, criterion } = progress;
		[this.run, this.role, this.progress, this.facts] = [run, role, progress, facts];
		this.agent = chooseAgent(batch.config, { role, complexity: facts.task.complexity, override: batch.options.agent });
		this.context = role === 'do' ? run.doContext : new StepContext();
		const iterations_left = Math.max(0, budget.limits.iterations - budget.spent.iterations);
		const step = { role, run_id: store.id, iteration, iterations_left, criterion };
		this.brief = { ...briefOf(facts, store.background(facts.task)), step };
		const started = { role, iteration, criterion, agent: this.isAsked() ? this.agent.name : 'fuel' };
		this.number = store.beginStep(started);
		this.dir = stepDir(store.dir, { number: this.number, role });
		run.emit({ type: 'step_started', number: this.number, ...started });
	}

	async take(): Promise<void> {
		const { store, job, emit, report } = this.run;
		let done: StepResult;
		try {
			createStepDir(this.dir);
			this.writeHistory();
			// A step can end before it has anything more to show.
			this.writeInput({});
			done = await this.perform();
		} catch (error) {
			done = await this.cutShort(error);
		} finally {
			job.doing.showAt(undefined);
			if (this.role !== 'do') await this.context.close();
		}
		await report(done.result, () => this.store(done));
		this.writeHistory();
		const record = store.steps()[this.number - 1];
		if (record) emit({ type: 'step_finished', ...record });
	}

	private async perform(): Promise<StepResult> {
		const { progress, facts, context, dir } = this;
		const { job, batch, meter, branch, examined, onProof } = this.run;
		const { git } = batch.repository;
		const { contents } = job;
		switch (this.role) {
			case 'plan':
				if (!this.isAsked()) return planStep(progress, facts, { git, contents, ask: undefined });
				await this.run.doContext.close();
				return planStep(progress, facts, { git, contents, ask: (input) => this.ask('plan', input) });
			case 'do':
				return doStep(progress, facts, {
					git,
					contents,
					workspace: job.doing,
					context,
					ask: (input) => this.ask('do', input),
				});
			case 'check':
				job.doing.preload(progress.work.tip, batch.signal);
				return checkStep(progress, facts, {
					git,
					workspace: job.checking,
					reviewer: job.doing,
					meter,
					dir,
					examined,
					mayRun: this.access === 'run',
					isAsked: (hasFailedCommand) => this.isAsked(hasFailedCommand),
					wholeEpic: () => wholeEpic(batch.db, git, facts),
					onProof,
					ask: (input) => this.ask('check', input),
				});
			case 'act':
				return actStep(progress, facts, {
					rollBack: () => branch.rollBack(progress),
					ask: this.isAsked() ? (input) => this.ask('act', input) : undefined,
				});
		}
	}

	private isAsked(hasFailedCommand = false): boolean {
		const { facts, progress } = this;
		const verdict = latestOutput(facts, 'check')?.check_output?.verdict.status;
		const { routing } = this.run.batch.config;
		return needsModel(this.role, { routing, task: facts.task, progress, verdict, hasFailedCommand });
	}

	/** The check step may run commands only in a sandbox. */
	private get access(): 'read' | 'run' | 'write' {
		if (this.role === 'do') return 'write';
		return this.role === 'check' && isSandboxOn(this.run.batch.env) ? 'run' : 'read';
	}

	/** Every agent works in the do step's workspace, so nothing that one writes can reach a check. */
	private async ask<Role extends StepRole>(role: Role, extra: Input): Promise<Outputs[Role]> {
		const { job, meter } = this.run;
		// If its set-up fails, the check step says so.
		await meter.timed((signal) => job.doing.prepare(this.progress.work.tip, signal));
		if (this.access !== 'read') job.doing.enter();
		job.doing.showAt(join(this.dir, 'workspace'));
		this.wasAsked = true;
		const output = await ask(this.lineTo(role), this.writeInput({ ...extra, images: this.lendImages() }));
		if (role !== 'do') await this.context.close();
		if (output.status === 'ok') return output;
		this.said = output;
		const { stop_reason, summary } = output;
		throw new RunEnded(stop_reason ? stopped(stop_reason, summary) : failed(`The ${role} step gave up: ${summary}`));
	}

	private lendImages(): string | undefined {
		const images = this.run.store.images(this.facts.task);
		const copies = this.run.job.doing.lend(images.map(({ path }) => path));
		const list = images.map(({ name }, index) => `${JSON.stringify(name)}: ${copies[index]}`).join('\n');
		return images.length > 0 ? prompt('run/notices#images', { list }) : undefined;
	}

	private lineTo<Role extends StepRole>(role: Role): AgentLine<Role> {
		const { store, job, batch, meter, emit } = this.run;
		const { context, number, dir, access } = this;
		const { files } = this.facts.task;
		const asked: Asked = {
			...this.agent,
			role,
			advice: () => adviceIn(store.messages()).map(batch.redact),
			onTold: (text) => emit({ type: 'told', text }),
			setup: {
				access,
				cwd: job.doing.root,
				sandbox: job.doing.sandbox,
				env: job.doing.env,
				links: batch.config.workspace.link,
				checkout: batch.repository.root,
				files: role === 'do' ? files : [],
				hasNotebooks: job.doing.hasNotebooks || files.some((path) => path.endsWith('.ipynb')),
			},
		};
		const send: AgentLine['send'] = async (input, signal) => {
			const onEvent = observer({
				runDir: store.dir,
				emit,
				onCost: (cost) =>
					store.together(() => {
						store.chargeStep(number, cost);
						meter.spend(cost.cost_usd ?? 0);
					}),
				onFinding: (summary) =>
					store.note({ iteration: this.progress.iteration, author: 'fuel', summary, details: [] }),
			});
			const result = await context.ask(asked, input, {
				signal,
				maxCostUsd: meter.usdLeft,
				log: (stream, text) => appendLog(dir, stream, text),
				onEvent,
				onSpawn: (pid) => store.noteChild(pid),
			});
			onEvent({ type: 'usage', usage: result.usage });
			return result;
		};
		return { role, name: this.agent.name, send, remembers: () => context.remembers, meter, emit };
	}

	private async cutShort(error: unknown): Promise<StepResult> {
		const { progress, facts, said } = this;
		const { doing } = this.run.job;
		const ending = this.run.endingOf(error);
		const { status, stopReason, message } = ending;
		const hasEdits = this.role === 'do' && this.wasAsked;
		const keepEdits = async (): Promise<Pick<StepResult['result'], 'findings'>> => ({
			findings: hasEdits ? await setAside(this.dir, (folder) => doing.setAside(folder)) : [],
		});
		if (status !== 'stop' && status !== 'error') return { result: { type: 'ended', ending, ...(await keepEdits()) } };
		// Where git has failed on the edits, it would again.
		const mayCommit = hasEdits && errorCode(error) !== 'git';
		const kept = await (mayCommit ? commitWork(doing, progress, facts, said?.do_output).catch(keepEdits) : keepEdits());
		const question = said?.question ? this.questionOf(said.question) : undefined;
		const output = { ...said, status, summary: message, stop_reason: stopReason ?? null, question: question ?? null };
		return { result: { type: 'ended', ending: { ...ending, question }, ...kept }, output };
	}

	/** A proposal stands only where it replaces a check of the task or its epic. The project's are the user's to edit. */
	private questionOf({ text, choices, check }: NonNullable<StepOutput['question']>): TaskQuestion {
		const [old = '', proposed = ''] = [check?.old.trim(), check?.new.trim()];
		const { approved } = criteriaFor(this.progress, this.facts);
		const criteria = approved.flatMap(({ id, checks }) => (checks.includes(old) ? id : []));
		const isChange = criteria.length > 0 && !criteria.includes('PROJECT') && proposed !== '' && proposed !== old;
		return { text, choices: isChange ? [] : choices, check: isChange ? { old, new: proposed, criteria } : null };
	}

	private store({ result, output, outcome, details = [] }: StepResult): void {
		const { number, role, dir } = this;
		const { store } = this.run;
		const agent = this.wasAsked ? this.agent.name : 'fuel';
		if (!output) {
			const summary = result.type === 'ended' ? result.ending.message : null;
			return store.endStep({ number, role, agent, status: 'interrupted', outcome: null, summary });
		}
		const { status, summary, stop_reason } = output;
		const verdict = outcome ?? (output.question ? 'question' : stop_reason);
		writeRecord(dir, 'output', output);
		store.endStep({ number, role, agent, status, summary, outcome: verdict }, output);
		store.note({
			iteration: this.progress.iteration,
			author: role,
			summary: verdict ? `${verdict}: ${summary}` : summary,
			details,
			...(!this.wasAsked && { agent: 'fuel' }),
		});
	}

	private writeInput(extra: Input): Input {
		const input: Input = JSON.parse(JSON.stringify({ ...this.brief, ...extra }), (_, value: unknown) =>
			typeof value === 'string' ? this.run.batch.redact(value) : value,
		);
		writeRecord(this.dir, 'input', input);
		return input;
	}

	private writeHistory(): void {
		writeArtifact(this.dir, 'progress.md', renderProgress(this.facts.task, this.run.store.facts()?.journal ?? []));
	}
}
