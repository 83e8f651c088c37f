import { setTimeout as sleep } from 'node:timers/promises';
import { FuelError } from '../system/errors.ts';
import { isAlive, pidOf } from '../system/liveness.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { isAtWork, listBatches } from '../tracker/runs/batches.ts';
import { command } from './cli/command.ts';

const patienceMs = 120_000;

export const stop = command({
	name: 'stop',
	summary: 'Stop the tasks that are running, in the background or in another terminal',
	details: 'It waits until they have stopped. The next run goes on from the last finished step.',
	examples: ['fuel stop'],
	writes: true,
	async run({ tracker, json }) {
		const marks = tracker
			.use(listBatches)
			.filter(isAtWork)
			.map(({ owner }) => owner);
		for (const mark of marks) {
			if (!json) note(`Stopping process ${pidOf(mark)}.`);
			askToStop(mark);
		}
		for (const start = Date.now(); marks.some(isAlive) && Date.now() - start < patienceMs; ) await sleep(50);
		const left = marks.find(isAlive);
		if (left !== undefined)
			throw new FuelError('still_running', `Process ${pidOf(left)} has not stopped yet.`, {
				hint: "It may be checking the plan's commit. Run `fuel stop` again to skip that.",
			});
		if (json) printJson({ stopped: marks.map(pidOf) });
		else
			print(marks.length > 0 ? 'Stopped. `fuel consume` goes on from the last finished step.' : 'Nothing is running.');
	},
});

function askToStop(mark: string): void {
	try {
		// The second wakes one that Ctrl+Z has suspended.
		for (const signal of ['SIGTERM', 'SIGCONT']) process.kill(pidOf(mark), signal);
	} catch (error) {
		if (isAlive(mark)) throw error;
	}
}
