import { openSourceFile } from '../plan/import/file.ts';
import { formatNames } from '../plan/import/formats.ts';
import { type ReadSource, readSource } from '../plan/import/read.ts';
import { epicIdOf } from '../plan/store.ts';
import { FuelError, usageError } from '../system/errors.ts';
import { type Project, projectPath } from '../project/project.ts';
import { type Counts, type ImportReport, importLines, importNextSteps, type PlanReport } from '../terminal/import.ts';
import { isTerminal, note, print, printJson } from '../terminal/output.ts';
import { summarize } from '../tracker/accept/summary.ts';
import { type ImportedPlan, importAndAccept, importDrafts } from '../tracker/plans/import.ts';
import { openTracker, withTracker } from '../tracker/db/open.ts';
import type { importWork } from './catalog/interop.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

export function run({ args, options, project, cwd, json }: Invocation<typeof importWork>): void {
	if (args.file === '-' && isTerminal('stdin'))
		throw usageError('`fuel import -` reads a pipe, and none was given.', 'Name a file, or pipe one in.');
	const file = openSourceFile(project, args.file, cwd);
	const source = readSource(file, options.format);
	const typed = /^[\w./\\:@+-]+$/.test(args.file) ? args.file : 'FILE';
	if (source.plans.length === 0) throw nothingIn(file.name, source, file.text.trim() === '', typed);

	const settings = { name: file.name, path: file.path, overwrite: options.overwrite };
	const { plans, notes } = options.accept
		? withTracker(openTracker(project), (tracker) => importAndAccept(tracker, source, settings))
		: withWork(project, (tracker) => importDrafts(tracker, source, settings));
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
}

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
