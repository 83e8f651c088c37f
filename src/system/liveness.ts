// A process id alone is reused, so what is stored is a mark: the id with the moment at which the process began.
import { readFileSync } from 'node:fs';
import { errorCode } from './errors.ts';

let own: string | undefined;

export function ownMark(): string {
	own ??= markOf(process.pid) ?? `${process.pid}:`;
	return own;
}

/** Undefined when no such process runs. */
export function markOf(pid: number): string | undefined {
	const start = startOf(pid);
	return start === undefined ? undefined : `${pid}:${start}`;
}

export function pidOf(mark: string): number {
	return Number.parseInt(mark, 10);
}

export function isAlive(mark: string): boolean {
	return mark === ownMark() || markOf(pidOf(mark)) === mark;
}

/** Whether this process belongs to the job that has the terminal. */
export function isInForeground(): boolean {
	const [group, foreground] =
		process.platform === 'linux'
			? procFields(process.pid).filter((_, index) => index === 2 || index === 5)
			: psFields(process.pid, 'pgid=,tpgid=');
	return group === foreground;
}

function startOf(pid: number): string | undefined {
	try {
		process.kill(pid, 0);
	} catch (error) {
		if (errorCode(error) !== 'EPERM') return undefined;
	}
	try {
		const [state, start] = process.platform === 'linux' ? fromProc(pid) : fromPs(pid);
		return state.startsWith('Z') ? undefined : start;
	} catch {
		return undefined;
	}
}

function fromProc(pid: number): [state: string, start: string] {
	const fields = procFields(pid);
	const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8);
	return [fields[0] ?? '', `${boot}-${fields[19]}`];
}

function fromPs(pid: number): [state: string, start: string] {
	const [state = '', ...start] = psFields(pid, 'stat=,lstart=');
	return [state, start.join('-')];
}

function procFields(pid: number): string[] {
	const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
	// The program's name comes before these fields, and may hold anything.
	return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

function psFields(pid: number, names: string): string[] {
	// Not imported: quick commands load this file, and node:child_process would add a tenth to their time.
	const { execFileSync } = process.getBuiltinModule('node:child_process');
	const env = { LC_ALL: 'C', TZ: 'UTC' };
	return execFileSync('/bin/ps', ['-o', names, '-p', String(pid)], { encoding: 'utf8', env })
		.trim()
		.split(/\s+/);
}
