// What every step shares: its row, its folder, the workspace, and how it ends.
import { join } from 'node:path';
import { chooseAgent, type NamedAgent } from '../../agents/routing.ts';
import { addHistoryEntry, endStep, insertStep, writeLatestOutput } from '../../tracker/runs/rows.ts';
import { loopStateOf, type StepRole, stepsOf } from '../../tracker/runs/runs.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import type { Database } from '../../tracker/db/database.ts';
import { errorCode } from '../../system/errors.ts';
import { endingOf, fail, stop } from '../ending.ts';
import type { TaskBranch } from '../landing/branch.ts';
import { setAsideFiles, setAsideUnfinished } from '../../workspace/unfinished.ts';
import type { Finding, Happened } from '../loop.ts';
import type { Progress } from '../progress.ts';
import { staleFiles } from './stale.ts';
import type { Site } from '../../workspace/commands.ts';
import { ask } from './ask.ts';
import { needsModel } from './answerer.ts';
import { briefOf } from './brief.ts';
import type { StepContext } from './context.ts';
import { latestOutput, type Outputs, type StepOutput } from './contracts.ts';
import type { Input } from './message.ts';
import type { Guard } from './guard.ts';
import { createStepDir, renderProgress, stepDir, writeArtifact, writeRecord } from './records.ts';
import { questionOf, roles, withNotes } from './roles.ts';

export interface StepOrder<Role extends StepRole = StepRole> {
	readonly role: Role;
	readonly db: Database;
	readonly runId: string;
	readonly task: Task;
	readonly progress: Progress;
	readonly site: Site;
	readonly branch: TaskBranch;
	readonly guard: Guard;
	readonly context: StepContext;
	readonly signal: AbortSignal;
}

export interface Step<Role extends StepRole = StepRole> extends StepOrder<Role>, NamedAgent {
	/** Fuel answers it, and asks no model. */
	readonly isFuels: boolean;
	readonly number: number;
	readonly dir: string;
}

export interface StepResult {
	happened: Happened;
	/** As Fuel enforces it, which may differ from what the agent said. An interrupted step has none. */
	output?: StepOutput;
	/** The check step's verdict, or the act step's decision. */
	outcome?: string;
	details?: string[];
	/** For a check step, of which that is known only once the commands have run. */
	isFuels?: boolean;
}

export async function beginStep<Role extends StepRole>(
	order: StepOrder<Role>,
	override: string | undefined,
): Promise<Step<Role>> {
	const { role, db, runId, task, progress, site } = order;
	const { name, agent } = chooseAgent(site.config, { role, complexity: task.complexity, override });
	const verdict = latestOutput(db, task.id, 'check')?.check_output?.verdict.status;
	const stale = role === 'plan' ? await staleFiles(db, site.workspace.repository.git, task, progress.work.base) : [];
	const isFuels = !needsModel(role, {
		routing: site.config.routing,
		task,
		progress,
		verdict,
		isStale: stale.length > 0,
	});
	const facts = { role, iteration: progress.iteration, criterion: progress.criterion, agent: isFuels ? 'fuel' : name };
	const number = db.change(() => insertStep(db, runId, facts));
	const dir = stepDir(join(db.project.runsDir, runId), { number, role });
	const step = { ...order, name, agent, isFuels, number, dir };
	createStepDir(dir);
	writeProgressFile(step);
	site.emit({ type: 'step_started', number, ...facts });
	return step;
}

export async function takeStep<Role extends StepRole>(step: Step<Role>): Promise<StepResult> {
	const { role, site, dir } = step;
	const writeInput = (extra: Input): Input => {
		const input: Input = JSON.parse(JSON.stringify({ ...briefOf(step), ...extra }), (_, value: unknown) =>
			typeof value === 'string' ? site.redact(value) : value,
		);
		writeRecord(dir, 'input', input);
		return input;
	};
	let said: StepOutput | undefined;
	const answer = async (extra: Input): Promise<Outputs[Role]> => {
		const asked = ask(step, writeInput(extra));
		const output = await (role === 'do' ? asked : asked.finally(() => step.context.close()));
		if (output.status === 'ok') return output;
		said = output;
		throw output.stop_reason
			? stop(output.stop_reason, output.summary)
			: fail(`The ${role} step gave up: ${output.summary}`);
	};
	try {
		// A step can end before it has anything more to show.
		writeInput({});
		site.workspace.showAt(join(dir, 'workspace'));
		if (role === 'do') site.supplier.watch();
		return await roles[role](step, answer);
	} catch (error) {
		return await cutShort(step, error, said);
	} finally {
		site.workspace.showAt(undefined);
	}
}

/** `said` is the answer of an agent that stopped or gave up. */
async function cutShort(step: Step, error: unknown, said?: StepOutput & Partial<Outputs['do']>): Promise<StepResult> {
	const { role, site, branch, progress, dir } = step;
	const ending = endingOf(error, step.signal);
	const { status, stopReason, message } = ending;
	// Where git has failed on the edits, or hangs on them, it would again.
	const keepFiles = (): { findings: Finding[]; work?: undefined } => ({
		findings: [{ summary: setAsideFiles(site.workspace, dir) }],
	});
	const kept = role === 'do' && errorCode(error) === 'git' ? keepFiles() : undefined;
	if (status === 'stop' || status === 'error') {
		const done = kept ?? (role === 'do' ? await branch.commitWork(site, progress).catch(keepFiles) : undefined);
		const work = done?.work && withNotes(done.work, said?.do_output);
		const question = said?.question ? questionOf(step, said.question) : undefined;
		const output = { ...said, status, summary: message, stop_reason: stopReason ?? null, question: question ?? null };
		return { happened: { type: 'ended', ending: { ...ending, question }, ...done, work }, output };
	}
	if (kept) return { happened: { type: 'ended', ending, ...kept } };
	const summary = role === 'do' ? await setAsideUnfinished(site.workspace, progress.work.tip, dir) : undefined;
	return { happened: { type: 'ended', ending, findings: summary ? [{ summary }] : [] } };
}

/** Call inside the transaction that stores the progress which follows from it. */
export function storeStep(step: Step, result: StepResult): void {
	const { happened, output, outcome, details = [], isFuels = step.isFuels } = result;
	const agent = isFuels ? 'fuel' : step.name;
	const { db, runId, task, progress, role, number, dir } = step;
	if (!output) {
		const summary = happened.type === 'ended' ? happened.ending.message : null;
		return endStep(db, runId, { number, agent, status: 'interrupted', outcome: null, summary });
	}
	const { status, summary, stop_reason } = output;
	const verdict = outcome ?? (output.question ? 'question' : stop_reason);
	writeRecord(dir, 'output', output);
	endStep(db, runId, { number, agent, status, summary, outcome: verdict });
	writeLatestOutput(db, task.id, role, output);
	const entry = { author: role, summary: verdict ? `${verdict}: ${summary}` : summary, details };
	addHistoryEntry(db, task.id, {
		run_id: runId,
		iteration: progress.iteration,
		...entry,
		...(isFuels && { agent: 'fuel' }),
	});
}

export function announceStep(step: Step): void {
	writeProgressFile(step);
	const record = stepsOf(step.db, step.runId)[step.number - 1];
	if (record) step.site.emit({ type: 'step_finished', ...record });
}

function writeProgressFile({ db, task, dir }: Step): void {
	writeArtifact(dir, 'progress.md', renderProgress(task, loopStateOf(db, task.id)?.journal ?? []));
}
