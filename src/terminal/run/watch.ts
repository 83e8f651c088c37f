// Follows one run from any terminal, or replays it.
import { setTimeout as sleep } from 'node:timers/promises';
import { followRecording, type Recorded } from '../../run/events/recording.ts';
import type { RunRecord, StepRecord } from '../../tracker/runs/runs.ts';
import { print, printJson } from '../output.ts';
import { describeCost } from '../cost.ts';
import { describeStatus, describeTime, runPaints } from '../runs.ts';
import { dim } from '../style.ts';
import { detailLines, showTaskEvent } from './event-lines.ts';
import { Footer } from './footer.ts';

const refreshMs = 250;

/** Resolves when the run is no longer running. */
export async function watchRun(
	dir: string,
	read: () => RunRecord & { steps: StepRecord[] },
	json: boolean,
): Promise<void> {
	const [next, footer] = [followRecording(dir), new Footer()];
	let run = read();
	let last: Recorded | undefined;
	const show = (events: Recorded[]): void => {
		if (events.length > 0) footer.erase();
		for (const event of events) showRecorded(run, event, json);
		last = events.at(-1) ?? last;
	};
	for (; run.status === 'running'; run = read()) {
		show(next());
		const parts = [
			'▸',
			run.task_id,
			run.steps.at(-1)?.role ?? 'starting',
			describeTime(run.seconds),
			describeCost(run),
		];
		if (!json) footer.draw([{ text: `${parts.join('  ')}  (Ctrl+C stops watching, not the task)`, paint: dim }]);
		await sleep(refreshMs);
	}
	// The last event is written just after the run's end is stored.
	if (last) await sleep(refreshMs);
	show(next());
	footer.erase();
	if (json || last?.type === 'run_finished') return;
	print(
		`${run.task_id} ${runPaints[run.status](describeStatus(run))} ${dim(`(${describeTime(run.seconds)}, ${describeCost(run)})`)}`,
	);
}

function showRecorded({ id: run_id, task_id }: RunRecord, event: Recorded, json: boolean): void {
	if (json) return printJson({ ...event, task_id, run_id });
	if (event.type === 'said' || event.type === 'edit' || event.type === 'result' || event.type === 'activity')
		return print((detailLines(event) ?? []).map((line) => `${dim(task_id)}     ${line}`));
	return showTaskEvent(task_id, { ...event, run_id }, false, print);
}
