// Apart from the lists, as these read the plan files too.
import { boardLines } from '../../terminal/board.ts';
import { isTerminal, note, print, printJson, terminalWidth } from '../../terminal/output.ts';
import { cleanLine } from '../../terminal/text.ts';
import { driftWords, paragraphs, tally } from '../../terminal/work.ts';
import { listDrift, planStandings } from '../../tracker/plans/drift.ts';
import { reportSections } from '../../terminal/report.ts';
import { openQuestions } from '../../tracker/work/readiness.ts';
import { listEpics } from '../../tracker/work/epics.ts';
import { epicStatuses } from '../../tracker/work/statuses.ts';
import { countTasks } from '../../tracker/work/tasks.ts';
import { command } from '../cli/command.ts';
import { type Board, readBoard } from '../../tracker/views/board.ts';
import { readReport } from '../../tracker/views/report.ts';
import { snapshotWithProcesses } from '../../tracker/runs/batches.ts';
import { readSince, sinceExamples } from '../since.ts';
import { nothingYet } from './nothing-yet.ts';

export const group = 'See the work';

export const commands = [
	command({
		name: 'board',
		summary: 'Watch the epics and lanes live, and type slash commands',
		details: 'Any command runs from its prompt with a slash, as in /go. In a pipe the board prints once.',
		options: { once: { help: 'Print once, also in a terminal' } },
		examples: ['fuel board', 'fuel board --json'],
		writes: false,
		async run({ options, tracker, cwd, json }) {
			const board = (): Board => tracker.use(readBoard);
			if (json) return printJson(board());
			if (options.once || !isTerminal() || !isTerminal('stdin') || process.env.TERM === 'dumb')
				return print(boardLines(board(), terminalWidth()));
			const { runLiveBoard } = await import('./live-board.ts');
			return runLiveBoard((columns, rows) => boardLines(board(), columns, rows), cwd);
		},
	}),

	command({
		name: 'status',
		summary: 'Report what landed, what stopped, what waits for you, and the cost',
		details: 'It covers the last 24 hours, and all of the last command that ran tasks.',
		options: { since: { value: 'WHEN', help: `Count landings and cost from then, ${sinceExamples}` } },
		examples: ['fuel status', 'fuel status --since 7d --json'],
		writes: false,
		async run({ options, tracker, json }) {
			const since = readSince(options.since);
			const { tasks, epics, plans, questions, report } = tracker.use((db) =>
				snapshotWithProcesses(db, () => {
					const all = listEpics(db);
					return {
						tasks: countTasks(db),
						epics: all,
						questions: openQuestions(db),
						plans: listDrift(db.project, planStandings(db)),
						report: readReport(db, all, since),
					};
				}),
			);
			const hasBranches = tracker.project.gitRoot !== undefined && epics.some(({ branch }) => branch !== null);
			const branches = hasBranches
				? await (await import('../../ship/branches.ts')).listBranches(tracker, process.env)
				: [];
			const merged = branches.flatMap(({ epic_id, state }) => (state === 'merged' ? epic_id : []));
			const shipped = epics.flatMap(({ id, status }) => (status === 'done' && merged.includes(id) ? id : []));
			report.waiting = report.waiting.filter(({ id }) => !shipped.includes(id));
			for (const item of report.waiting) {
				const branch = branches.find(({ epic_id }) => epic_id === item.id);
				if (branch?.state === 'conflicts' && epics.some(({ id, status }) => id === item.id && status === 'done'))
					item.hint = `It conflicts with ${branch.base}. Run \`fuel sync ${item.id}\`, then \`fuel pr ${item.id}\`.`;
			}
			const byStatus = Object.fromEntries(
				epicStatuses.map((name) => [name, epics.filter((epic) => epic.status === name).length]),
			);
			if (json)
				return printJson({ tasks, epics: { total: epics.length, ...byStatus }, plans, questions, branches, ...report });
			const { total, ready, open, blocked: _, ...others } = tasks;
			const line = (name: string, amount: number, parts: string): string =>
				`${name}  ${amount}${parts && `: ${parts}`}`;
			const counts = [
				line('Tasks', total, tally({ ready, blocked: open - ready, ...others })),
				line('Epics', epics.length, tally(byStatus)),
				...plans.map(({ plan_file, state }) => `Plan   ${cleanLine(plan_file)} (${driftWords[state]})`),
				...branches.flatMap(({ advice }) => (advice ? cleanLine(advice) : [])),
			];
			print(paragraphs([counts, ...reportSections(report, questions)]));
			if (total === 0) note(nothingYet(tracker, 'tasks'));
		},
	}),
];
