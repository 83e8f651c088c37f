// Runs and their steps, as lists and one at a time.
import { count } from '../system/words.ts';
import {
	addCost,
	type HistoryEntry,
	noCost,
	type RunRecord,
	type RunStatus,
	type StepRecord,
} from '../tracker/runs/runs.ts';
import { describePlace, describeProof } from '../tracker/work/proofs.ts';
import type { Task } from '../tracker/work/tasks.ts';
import { describeCost } from './cost.ts';
import { bold, cyan, dim, green, type Paint, red, yellow } from './style.ts';
import { table } from './table.ts';
import { clean, cleanLine, reveal } from './text.ts';
import { factLines, paragraphs, taskLines, titled } from './work.ts';

export const runPaints: Record<RunStatus, Paint> = {
	running: cyan,
	interrupted: yellow,
	review: yellow,
	landed: green,
	stop: red,
	error: red,
	abandoned: dim,
};

export function describeTime(seconds: number): string {
	const whole = Math.round(seconds);
	const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
	if (whole < 60) return `${whole}s`;
	return hours > 0 ? `${hours}h ${minutes}m` : `${minutes}m ${whole % 60}s`;
}

/** In the user's time zone, to the minute. */
export function describeMoment(at: string): string {
	return new Date(at).toLocaleString('sv').slice(0, 16);
}

export function describeStatus({ status, stop_reason }: Pick<RunRecord, 'status' | 'stop_reason'>): string {
	return stop_reason ? `${status} (${stop_reason})` : status;
}

export function describeStep({ status, outcome }: StepRecord): { text: string; paint: Paint } {
	const text = outcome ?? status;
	if (text === 'question') return { text: 'asks', paint: cyan };
	if (['ok', 'PASS', 'close'].includes(text)) return { text, paint: green };
	return { text, paint: text === 'FAIL' || status === 'stop' || status === 'error' ? red : yellow };
}

export function runLines(runs: readonly RunRecord[]): string[] {
	return table<RunRecord>(runs, [
		{ text: ({ id }) => id },
		{ text: ({ task_id }) => task_id, paint: () => dim },
		{ text: describeStatus, paint: ({ status }) => runPaints[status] },
		{ text: ({ started_at }) => describeMoment(started_at), paint: () => dim },
		{ text: ({ seconds }) => describeTime(seconds) },
		{ text: describeCost },
		{ text: ({ title }) => title },
	]);
}

export function totalLine(runs: readonly RunRecord[]): string {
	const time = describeTime(runs.reduce((sum, { seconds }) => sum + seconds, 0));
	const unknown = runs.filter(({ cost_usd }) => cost_usd === null).length;
	const counted = unknown < runs.length ? runs.filter(({ cost_usd }) => cost_usd !== null) : runs;
	const rest = counted.length < runs.length ? `, and ${count(unknown, 'run')} of unknown cost` : '';
	return `Total: ${count(runs.length, 'run')}, ${time}, ${describeCost(counted.reduce(addCost, noCost))}${rest}.`;
}

export function runDetails(
	run: RunRecord & { folder: string; steps: StepRecord[]; journal: HistoryEntry[] },
): string[] {
	const facts = factLines({
		Task: [`${run.task_id} ${run.title}`],
		Status: [describeStatus(run), run.message ?? ''],
		Proof: [describeProof(run)],
		Gaps: run.proof_gaps.map(describePlace),
		Tests: run.changed_tests.map(describePlace),
		Branch: [run.target],
		Commit: [run.commit ?? ''],
		Spent: [`${count(run.iterations, 'iteration')}, ${describeTime(run.seconds)}, ${describeCost(run)}`],
		Started: [run.started_at],
		Records: [run.folder],
	});
	const steps = table<StepRecord>(
		run.steps,
		[
			{ text: ({ number, role }) => `${String(number).padStart(3, '0')}-${role}` },
			{ text: ({ criterion }) => criterion ?? '' },
			{ text: (step) => describeStep(step).text, paint: (step) => describeStep(step).paint },
			{ text: ({ agent }) => agent, paint: () => dim },
			{ text: ({ seconds }) => describeTime(seconds) },
			{ text: describeCost },
			{ text: ({ summary }) => summary ?? '' },
		],
		'  ',
	);
	const findings = run.journal
		.filter(({ author, details }) => author === 'fuel' || (author === 'check' && details.length > 0))
		.flatMap(({ iteration, summary, details }) => [
			`  Iteration ${iteration}: ${cleanLine(summary)}`,
			...details.flatMap((detail) => clean(detail).split('\n')).map((line) => `    ${line}`),
		]);
	return paragraphs([[bold(run.id), ...facts], titled('Steps', steps), titled('Findings', findings)]);
}

/** What `--dry-run` shows. */
export function forecastLines(waves: readonly Task[][], verify: readonly string[]): string[] {
	return paragraphs([
		...waves.map((tasks, index) => titled(index === 0 ? 'Would run now' : 'Then', taskLines(tasks, '  '))),
		titled(
			'Checks of every task',
			verify.map((command) => `  ${cleanLine(reveal(command))}`),
		),
	]);
}
