// A step's folder under .fuel/runs.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HistoryEntry, StepRecord } from '../../tracker/runs/runs.ts';

function stepName({ number, role }: Pick<StepRecord, 'number' | 'role'>): string {
	return `${String(number).padStart(3, '0')}-${role}`;
}

export function stepDir(runDir: string, step: Pick<StepRecord, 'number' | 'role'>): string {
	return join(runDir, 'steps', stepName(step));
}

export function createStepDir(dir: string): void {
	for (const folder of ['logs', 'artifacts']) mkdirSync(join(dir, folder), { recursive: true });
	for (const stream of ['stdout', 'stderr'] as const) appendLog(dir, stream, '');
}

export function appendLog(dir: string, stream: 'stdout' | 'stderr', text: string): void {
	appendFileSync(place(dir, 'logs', `${stream}.txt`), text);
}

export function writeRecord(dir: string, name: 'input' | 'output', value: object): void {
	writeFileSync(place(dir, `${name}.json`), `${JSON.stringify(value, null, 2)}\n`);
}

export function writeArtifact(dir: string, name: string, content: string | Buffer): void {
	writeFileSync(place(dir, 'artifacts', name), content);
}

// `git clean -x` may have taken the folder, and the step's work must still reach its branch.
function place(...parts: string[]): string {
	mkdirSync(join(...parts, '..'), { recursive: true });
	return join(...parts);
}

/** The text of `progress.md`, from the history alone. */
export function renderProgress(task: { id: string; title: string }, history: readonly HistoryEntry[]): string {
	const entries = history.map(({ at, run_id, iteration, author, summary, details }) => {
		const place = run_id === null ? '' : ` (${run_id}, iteration ${iteration})`;
		const bullets = details.map((detail) => `- ${detail.replaceAll('\n', '\n  ')}`).join('\n');
		return [`## ${at} ${author}${place}`, summary, bullets].filter(Boolean).join('\n\n');
	});
	return `${[`# ${task.title} (${task.id})`, ...entries].join('\n\n')}\n`;
}
