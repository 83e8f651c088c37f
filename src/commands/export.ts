import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { FuelError } from '../system/errors.ts';
import { realPath, writeFileAtomic } from '../system/files.ts';
import { isInside, type Project, projectPath } from '../project/project.ts';
import { count } from '../system/words.ts';
import { note, print, printJson, toJson } from '../terminal/output.ts';
import { cleanLine } from '../terminal/text.ts';
import { asBeadsIssues, exportBacklog } from '../tracker/views/export.ts';
import type { exportWork } from './catalog/interop.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

export function run({ options, project, cwd, json }: Invocation<typeof exportWork>): void {
	const { output = '-' } = options;
	const format = options.format ?? (output.endsWith('.jsonl') ? 'beads' : 'fuel');
	const backlog = withWork(project, exportBacklog);
	const records = format === 'beads' ? asBeadsIssues(backlog) : [backlog];
	if (output === '-') return json && format === 'beads' ? printJson(records) : print(records.map(toJson));

	const path = resolve(cwd, output);
	refuseToReplace(project, path, options.force);
	writeFileAtomic(path, records.map((record) => `${toJson(record)}\n`).join(''));
	const result = { file: projectPath(project, path), format, epics: backlog.epics.length, tasks: backlog.tasks.length };
	if (json) return printJson(result);
	return note(`Wrote ${count(result.epics, 'epic')} and ${count(result.tasks, 'task')} to ${cleanLine(result.file)}.`);
}

function refuseToReplace(project: Project, path: string, isForced: boolean): void {
	const existing = statSync(path, { throwIfNoEntry: false });
	if (!existing) return;
	const name = projectPath(project, path);
	const isOwn = realPath(path).startsWith(project.databaseFile) || isInside(project.plansDir, realPath(path));
	if (isOwn || !existing.isFile())
		throw new FuelError('file_exists', `${name} is not a file that an export may replace.`, {
			hint: 'Name another file.',
		});
	if (!isForced) throw new FuelError('file_exists', `${name} exists already.`, { hint: 'Pass --force to replace it.' });
}
