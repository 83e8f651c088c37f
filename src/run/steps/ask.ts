// One step's question to its agent: the repair attempt, usage limits and failures.
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentResult, Failure } from '../../agents/agent.ts';
import { prompt } from '../../project/prompts.ts';
import { FuelError } from '../../system/errors.ts';
import { clip } from '../../system/words.ts';
import type { StepRole } from '../../tracker/runs/runs.ts';
import { type Outputs, readOutput } from '../core/contracts.ts';
import { failed, RunEnded, stopped } from '../core/ending.ts';
import type { TaskEvent } from '../events/events.ts';
import type { Input } from './message.ts';
import type { Meter } from './meter.ts';

// For an outage, or a limit that does not say when it lifts: the wait doubles from the first to the last.
const firstWaitMs = 30_000;
const longestWaitMs = 30 * 60_000;
const maxWaits = 20;

/** A step's line to its agent. */
export interface AgentLine<Role extends StepRole = StepRole> {
	role: Role;
	name: string;
	send: (input: Input, signal: AbortSignal) => Promise<AgentResult>;
	remembers: () => boolean;
	meter: Meter;
	emit: (event: TaskEvent) => void;
}

export async function ask<Role extends StepRole>(line: AgentLine<Role>, input: Input): Promise<Outputs[Role]> {
	const first = await answerTo(line, input);
	const { output, problem } = readOutput(line.role, first.output);
	if (problem === undefined) return output;

	line.emit({ type: 'activity', text: 'Asking again for a valid answer' });
	const answer = clip(first.output === undefined ? first.text : JSON.stringify(first.output), 6000);
	const notice = prompt('run/notices#repair', { problem });
	const second = await answerTo(line, { ...input, notice, earlier_answer: line.remembers() ? '' : answer });
	const repaired = readOutput(line.role, second.output);
	if (repaired.problem === undefined) return repaired.output;
	throw new RunEnded(failed(`The ${line.role} step gave no valid output, also when asked again: ${repaired.problem}.`));
}

/** The error for a failure that no other task would escape. */
export function agentProblem(name: string, { kind, message, hint }: Failure): FuelError {
	return new FuelError(`agent_${kind}`, `Agent ${name}: ${message}`, { hint });
}

async function answerTo(line: AgentLine, input: Input): Promise<AgentResult & { status: 'answered' }> {
	const { meter } = line;
	let silences = 0;
	for (let waits = 0; ; waits++) {
		meter.requireGoing();
		const sent = waits === 0 ? input : { ...input, notice: prompt('run/notices#after-limit') };
		const result = await meter.timed((signal) => line.send(sent, signal));
		if (result.status === 'answered') return result;
		const { failure } = result;
		if (failure.kind === 'aborted') meter.endAborted();
		if (failure.kind === 'budget') {
			meter.requireGoing();
			throw new RunEnded(stopped('budget_exceeded', failure.message));
		}
		const passes = failure.kind === 'usage_limit' || failure.isOutage;
		if (passes && waits < maxWaits) await waitForReset(line, failure, waits);
		else if (failure.kind === 'silent' && ++silences === 1)
			line.emit({ type: 'finding', message: `${failure.message} The step starts again.` });
		else if (passes || ['login', 'model', 'unavailable'].includes(failure.kind)) throw agentProblem(line.name, failure);
		else throw new RunEnded(failed(`The ${line.role} step failed. ${failure.message}`));
	}
}

async function waitForReset(
	{ emit, meter }: AgentLine,
	{ message, resetsAt = 0 }: Failure,
	waits: number,
): Promise<void> {
	const until =
		resetsAt > Date.now() ? resetsAt + 1000 : Date.now() + Math.min(firstWaitMs * 2 ** waits, longestWaitMs);
	emit({ type: 'waiting', message, until: new Date(until).toISOString() });
	// By the wall clock and in short naps, as a laptop may sleep and the user may pause the task meanwhile.
	while (Date.now() < until) {
		await sleep(Math.min(500, until - Date.now()));
		meter.requireGoing();
	}
}
