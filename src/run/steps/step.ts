// What every step shares: its row, its folder, the workspace, and how it ends.
import { join } from 'node:path';
import { chooseAgent } from '../../agents/routing.ts';
import { errorMessage } from '../../system/errors.ts';
import { addJournalEntry, endStep, insertStep, writeLatestOutput } from '../../tracker/runs/rows.ts';
import { loopStateOf, type StepRole, stepsOf } from '../../tracker/runs/runs.ts';
import { ask, type Step } from './ask.ts';
import { commitWork, publish } from '../landing/branch.ts';
import { briefOf, type Input } from './brief.ts';
import type { Outputs, StepOutput } from './contracts.ts';
import { type Ending, fail, RunEnded, stop } from '../ending.ts';
import { createStepDir, renderProgress, stepDir, writeArtifact, writeRecord } from './records.ts';
import { roles, type Settled } from './roles.ts';
import type { Run } from '../run.ts';
import { setAsideUnfinished } from '../landing/unfinished.ts';

export async function takeStep<Role extends StepRole>(run: Run, role: Role): Promise<void> {
	const { progress, workspace, session } = run;
	const { tip } = progress.work;
	await workspace.reset(tip);
	const step = begin(run, role);
	const writeInput = (extra: Input): Input => {
		const input: Input = JSON.parse(JSON.stringify({ ...briefOf(run, role), ...extra }), (_, value: unknown) =>
			typeof value === 'string' ? session.redact(value) : value,
		);
		writeRecord(step.dir, 'input', input);
		return input;
	};
	const answer = async (extra: Input): Promise<Outputs[Role]> => {
		const output = await ask(run, step, writeInput(extra));
		if (output.status === 'ok') return output;
		throw output.stop_reason
			? stop(output.stop_reason, output.summary)
			: fail(`The ${role} step gave up: ${output.summary}`);
	};
	try {
		// A step can end before it has anything more to show.
		writeInput({});
		workspace.moveTo(join(step.dir, 'workspace'));
		finish(run, step, await roles[role](run, answer, step));
	} catch (error) {
		await cutShort(
			run,
			step,
			error instanceof RunEnded ? error.ending : { status: 'interrupted', message: errorMessage(error) },
		);
		throw error;
	} finally {
		workspace.moveTo();
		if (progress.work.tip !== tip) await publish(run);
	}
}

function begin<Role extends StepRole>(run: Run, role: Role): Step<Role> {
	const { session, tracker, progress, task } = run;
	const { name, agent } = chooseAgent(session.config, {
		role,
		complexity: task.complexity,
		override: session.options.agent,
	});
	const facts = { role, iteration: progress.iteration, criterion: progress.criterion, agent: name };
	run.requireClaim();
	const number = tracker.change(() => insertStep(tracker, run.id, facts));
	const dir = stepDir(run.dir, { number, role });
	createStepDir(dir);
	writeProgressFile(run, dir);
	run.emit({ type: 'step_started', number, ...facts });
	return { name, agent, role, number, dir };
}

/** One transaction holds the step's end and the progress that follows from it. */
function finish(run: Run, { role, number, dir }: Step, { output, outcome, details = [] }: Settled): void {
	const { tracker, task, progress } = run;
	const { status, summary, stop_reason } = output;
	const verdict = outcome ?? stop_reason;
	writeRecord(dir, 'output', output);
	tracker.change(() => {
		endStep(tracker, run.id, { number, status, summary, outcome: verdict });
		writeLatestOutput(tracker, task.id, role, output);
		const entry = { author: role, summary: verdict ? `${verdict}: ${summary}` : summary, details };
		addJournalEntry(tracker, task.id, { run_id: run.id, iteration: progress.iteration, ...entry });
		run.save();
	});
	writeProgressFile(run, dir);
	announce(run, number);
}

async function cutShort(run: Run, step: Step, { status, stopReason, message }: Ending): Promise<void> {
	if (status === 'stop' || status === 'error') {
		if (step.role === 'do') await commitWork(run);
		const output: StepOutput = { status, summary: message, stop_reason: stopReason ?? null };
		return finish(run, step, { output });
	}
	const finding =
		step.role === 'do' ? await setAsideUnfinished(run.workspace, run.progress.work.tip, step.dir) : undefined;
	run.tracker.change(() =>
		endStep(run.tracker, run.id, { number: step.number, status: 'interrupted', outcome: null, summary: message }),
	);
	announce(run, step.number);
	if (finding) run.report(finding);
}

function announce(run: Run, number: number): void {
	const record = stepsOf(run.tracker, run.id)[number - 1];
	if (record) run.emit({ type: 'step_finished', ...record });
}

function writeProgressFile({ tracker, task }: Run, dir: string): void {
	writeArtifact(dir, 'progress.md', renderProgress(task, loopStateOf(tracker, task.id)?.journal ?? []));
}
