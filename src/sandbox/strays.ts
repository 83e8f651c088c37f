// Where no process namespace holds a step's processes, an inherited variable finds those that left their group.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { listFolder } from '../system/files.ts';

export const markVariable = 'FUEL_STEP';

export function endMarked(mark: string): void {
	const entry = `${markVariable}=${mark}`;
	if (process.platform === 'linux') {
		const since = startOf('self');
		for (const pid of listFolder('/proc').filter((name) => /^\d+$/.test(name)))
			endIf(pid, () => startOf(pid) >= since && readFileSync(`/proc/${pid}/environ`).includes(entry));
	} else if (process.platform === 'darwin') {
		const rows = execFileSync('/bin/ps', ['-xEww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 });
		for (const row of rows.split('\n')) endIf(row, () => row.includes(entry));
	}
}

function startOf(pid: string): number {
	return Number(readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ')[19]);
}

function endIf(pid: string, isMarked: () => boolean): void {
	try {
		if (isMarked()) process.kill(Number.parseInt(pid, 10), 'SIGKILL');
	} catch {
		// It has ended, or is another user's.
	}
}
