import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { openSourceFile } from '../../plan/import/file.ts';
import { formatNames, formats } from '../../plan/import/formats.ts';
import { type ReadSource, readSource } from '../../plan/import/read.ts';
import { epicIdOf } from '../../plan/store.ts';
import { isInside, type Project, projectPath } from '../../project/project.ts';
import { FuelError, usageError } from '../../system/errors.ts';
import { realPath, writeFileAtomic } from '../../system/files.ts';
import { count } from '../../system/words.ts';
import {
	type Counts,
	importLines,
	importNextSteps,
	type ImportReport,
	type PlanReport,
} from '../../terminal/plans/import.ts';
import { isTerminal, note, print, printJson, toJson } from '../../terminal/output.ts';
import { cleanLine } from '../../terminal/text.ts';
import { summarize } from '../../tracker/accept/summary.ts';
import { importAndAccept, importDrafts, type ImportedPlan } from '../../tracker/plans/import.ts';
import { asBeadsIssues, exportBacklog } from '../../tracker/views/export.ts';
import { command } from '../cli/command.ts';

export const group = 'Connect and set up';

export const commands = [
	command({
		name: 'import',
		summary: "Turn another tool's tasks or a Markdown plan into a draft",
		details:
			"Reads Task Master's tasks.json, Beads' issues.jsonl, the tasks.md of Spec Kit, OpenSpec and Kiro, a plan\n" +
			'whose steps are numbered headings, and `fuel export`. FILE may be - for a pipe. Importing it again\n' +
			'updates the same plan.',
		args: { file: { complete: 'file' } },
		options: {
			format: { value: 'FORMAT', choices: formats, help: 'Use this format instead of detecting it' },
			accept: { help: 'Also create the tasks, paused' },
			overwrite: { help: 'Replace a plan that was edited since it was imported' },
		},
		examples: ['fuel import .taskmaster/tasks/tasks.json', 'fuel import specs/001-login/tasks.md --accept'],
		writes: true,
		run({ args, options, project, tracker, cwd, json }) {
			if (args.file === '-' && isTerminal('stdin'))
				throw usageError('`fuel import -` reads stdin, and nothing was piped in.', 'Name a file, or pipe one in.');
			const file = openSourceFile(project, args.file, cwd);
			const source = readSource(file, options.format);
			const typed = /^[\w./\\:@+-]+$/.test(args.file) ? args.file : 'FILE';
			if (source.plans.length === 0) throw nothingIn(file.name, source, file.text.trim() === '', typed);

			const settings = { name: file.name, path: file.path, overwrite: options.overwrite };
			const { plans, notes } = options.accept
				? tracker.use((db) => importAndAccept(db, source, settings), { create: true })
				: tracker.use((db) => importDrafts(db, source, settings));
			const reports = plans.map((plan) => reportOn(project, plan));
			const total = (field: keyof Counts): number => reports.reduce((sum, plan) => sum + plan[field], 0);
			const report: ImportReport = {
				file: file.name,
				format: source.format,
				tasks: total('tasks'),
				done: total('done'),
				dependencies: total('dependencies'),
				stated_dependencies: total('stated_dependencies'),
				plans: reports,
				notes,
			};
			if (json) return printJson(report);
			print(importLines(report));
			return note(importNextSteps(report, options.accept ? undefined : typed));
		},
	}),

	command({
		name: 'export',
		summary: "Write every epic and task as Fuel's JSON or as Beads JSONL",
		details: 'The format is fuel, unless the output file ends in .jsonl. `fuel import` reads both.',
		options: {
			format: { value: 'FORMAT', choices: ['fuel', 'beads'], help: 'The format' },
			output: { short: 'o', value: 'FILE', complete: 'file', help: 'Write to FILE instead of stdout' },
			force: { help: 'Replace FILE if it exists' },
		},
		examples: ['fuel export > backlog.json', 'fuel export --format beads -o issues.jsonl'],
		writes: false,
		run({ options, project, tracker, cwd, json }) {
			const { output = '-' } = options;
			const format = options.format ?? (output.endsWith('.jsonl') ? 'beads' : 'fuel');
			const backlog = tracker.use(exportBacklog);
			const records = format === 'beads' ? asBeadsIssues(backlog) : [backlog];
			if (output === '-') return json && format === 'beads' ? printJson(records) : print(records.map(toJson));

			const path = resolve(cwd, output);
			refuseToReplace(project, path, options.force);
			writeFileAtomic(path, records.map((record) => `${toJson(record)}\n`).join(''));
			const result = {
				file: projectPath(project, path),
				format,
				epics: backlog.epics.length,
				tasks: backlog.tasks.length,
			};
			if (json) return printJson(result);
			return note(
				`Wrote ${count(result.epics, 'epic')} and ${count(result.tasks, 'task')} to ${cleanLine(result.file)}.`,
			);
		},
	}),
];

function reportOn(
	project: Project,
	{ source, file, outcome, tasks, stated, acceptance, epic }: ImportedPlan,
): PlanReport {
	return {
		title: file.plan.title,
		plan_file: epic?.plan_file ?? projectPath(project, file.path),
		outcome,
		epic_id: epic?.id ?? epicIdOf(file) ?? null,
		status: epic?.status ?? null,
		tasks: tasks.length,
		done: source.tasks.filter(({ state }) => state === 'done').length,
		dependencies: tasks.reduce((sum, { after = [] }) => sum + after.length, 0),
		stated_dependencies: stated,
		accepted: acceptance ? summarize(project, acceptance, epic) : null,
	};
}

function nothingIn(name: string, { format, notes }: ReadSource, isEmpty: boolean, typed: string): FuelError {
	if (isEmpty) return new FuelError('no_tasks', `${name} is empty.`, { hint: 'Check the path.' });
	const reasons = notes.map(({ line, message }) => `\n${line ? `${name}:${line}: ` : ''}${message}`).join('');
	if (format !== 'markdown') {
		return new FuelError('no_tasks', `${name} has no tasks, read as ${formatNames[format]}.${reasons}`, {
			hint: 'Check the file, or name another format with --format.',
		});
	}
	return new FuelError(
		'no_tasks',
		`${name} has no steps to import: no numbered headings and no list of tasks.${reasons}`,
		{
			hint: `Turn it into a plan in a conversation: \`fuel plan --from ${typed}\`.`,
		},
	);
}

function refuseToReplace(project: Project, path: string, isForced: boolean): void {
	const existing = statSync(path, { throwIfNoEntry: false });
	if (!existing) return;
	const name = projectPath(project, path);
	const isOwn = realPath(path).startsWith(project.databaseFile) || isInside(project.plansDir, realPath(path));
	if (isOwn || !existing.isFile())
		throw new FuelError(
			'file_exists',
			`${name} is ${isOwn ? "one of Fuel's own files" : 'not a regular file'}, so it cannot be replaced.`,
			{
				hint: 'Name another file.',
			},
		);
	if (!isForced) throw new FuelError('file_exists', `${name} exists already.`, { hint: 'Pass --force to replace it.' });
}
