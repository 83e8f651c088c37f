// One step's question to its agent: the repair attempt, usage limits and failures.
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentResult, Failure } from '../../agents/agent.ts';
import { FuelError } from '../../system/errors.ts';
import { prompt } from '../../project/prompts.ts';
import type { StepRole } from '../../tracker/runs/runs.ts';
import type { Input } from './message.ts';
import { clip } from '../../system/words.ts';
import { type Outputs, readOutput } from './contracts.ts';
import { fail, stop } from '../ending.ts';
import { observer } from './observer.ts';
import { appendLog } from './records.ts';
import type { Step } from './step.ts';

// For an outage, or a limit that does not say when it lifts: the wait doubles from the first to the last.
const firstWaitMs = 30_000;
const longestWaitMs = 30 * 60_000;
const mostWaits = 20;

export async function ask<Role extends StepRole>(step: Step<Role>, input: Input): Promise<Outputs[Role]> {
	const first = await answerTo(step, input);
	const { output, problem } = readOutput(step.role, first.output);
	if (problem === undefined) return output;

	step.site.emit({ type: 'activity', text: 'Asking again for a valid answer' });
	const answer = clip(first.output === undefined ? first.text : JSON.stringify(first.output), 6000);
	const notice = prompt('run/notices#repair', { problem });
	const second = await answerTo(step, { ...input, notice, earlier_answer: step.context.remembers ? '' : answer });
	const repaired = readOutput(step.role, second.output);
	if (repaired.problem === undefined) return repaired.output;
	throw fail(`The ${step.role} step gave no valid output, also when asked again: ${repaired.problem}.`);
}

/** The error for a failure that no other task would escape. */
export function agentProblem(name: string, { kind, message, hint }: Failure): FuelError {
	return new FuelError(`agent_${kind}`, `Agent ${name}: ${message}`, { hint });
}

async function answerTo(step: Step, input: Input): Promise<AgentResult & { status: 'answered' }> {
	let silences = 0;
	for (let waits = 0; ; waits++) {
		step.guard.requireBudget(step.progress);
		const result = await call(step, waits === 0 ? input : { ...input, notice: prompt('run/notices#after-limit') });
		if (result.status === 'answered') return result;
		const { failure } = result;
		if (failure.kind === 'aborted') step.guard.endAborted(step.progress);
		if (failure.kind === 'budget') {
			step.guard.requireBudget(step.progress);
			throw stop('budget_exceeded', failure.message);
		}
		const passes = failure.kind === 'usage_limit' || failure.isOutage;
		if (passes && waits < mostWaits) await waitForReset(step, failure, waits);
		else if (failure.kind === 'silent' && ++silences === 1)
			step.site.emit({ type: 'finding', message: `${failure.message} The step starts again.` });
		else if (passes || ['login', 'model', 'unavailable'].includes(failure.kind)) throw agentProblem(step.name, failure);
		else throw fail(`The ${step.role} step failed. ${failure.message}`);
	}
}

async function call(step: Step, input: Input): Promise<AgentResult> {
	const { context, dir, progress, site, guard } = step;
	const onEvent = observer(step);
	const result = await guard.onTheClock(progress, (signal) =>
		context.ask(step, input, {
			signal,
			maxCostUsd: guard.usdLeft,
			log: (stream, text) => appendLog(dir, stream, text),
			onEvent,
			onSpawn: site.onSpawn,
		}),
	);
	onEvent({ type: 'usage', usage: result.usage });
	return result;
}

async function waitForReset(
	{ site, guard, signal }: Step,
	{ message, resetsAt = 0 }: Failure,
	waits: number,
): Promise<void> {
	const until =
		resetsAt > Date.now() ? resetsAt + 1000 : Date.now() + Math.min(firstWaitMs * 2 ** waits, longestWaitMs);
	site.emit({ type: 'waiting', message, until: new Date(until).toISOString() });
	// By the wall clock and in short naps, as a laptop may sleep and the user may pause the task meanwhile.
	while (Date.now() < until) {
		await sleep(Math.min(1000, until - Date.now()), undefined, { signal }).catch(() => undefined);
		guard.requireClaim();
	}
}
