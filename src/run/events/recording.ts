// What happened in a run, as lines of JSON in its folder, so that any terminal can follow it or replay it.
import { appendFileSync, closeSync, existsSync, fstatSync, mkdirSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../../system/values.ts';
import type { TaskEvent } from './events.ts';

/** Beside the run's own events, in which each tool call is an `activity`. */
export type Detail =
	| { type: 'said'; text: string }
	| { type: 'edit'; old: string; new: string }
	| { type: 'result'; text: string; is_error: boolean };

export type Recorded = (TaskEvent | Detail) & { at: string };

const fileName = 'events.jsonl';

export function recordEvent(runDir: string, event: TaskEvent | Detail): void {
	try {
		if (event.type === 'run_started') mkdirSync(runDir, { recursive: true });
		// A line that a kill cut short must not take the next one with it.
		const start = event.type === 'run_started' && event.resumed ? '\n' : '';
		appendFileSync(join(runDir, fileName), `${start}${JSON.stringify({ ...event, at: new Date().toISOString() })}\n`);
	} catch {
		// No work depends on it, and a run that did nothing has lost its folder by its last event.
	}
}

/** Each call of the function gives the events that are new since the last. */
export function followRecording(runDir: string): () => Recorded[] {
	const path = join(runDir, fileName);
	let offset = 0;
	return () => {
		if (!existsSync(path)) return [];
		const file = openSync(path, 'r');
		const bytes = Buffer.alloc(Math.max(0, fstatSync(file).size - offset));
		readSync(file, bytes, 0, bytes.length, offset);
		closeSync(file);
		const end = bytes.lastIndexOf('\n') + 1;
		offset += end;
		return bytes.toString('utf8', 0, end).split('\n').map(parseJson).filter(isRecorded);
	};
}

function isRecorded(value: unknown): value is Recorded {
	return typeof value === 'object' && value !== null && 'type' in value;
}
