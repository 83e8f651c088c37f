// The board as lines, for a given width.
import { count } from '../system/words.ts';
import type { Board } from '../tracker/views/board.ts';
import type { Epic } from '../tracker/work/epics.ts';
import type { LaneReport } from '../tracker/views/lanes.ts';
import { isFinished } from '../tracker/work/statuses.ts';
import { bold, dim, green, red, yellow } from './style.ts';
import { cleanLine, pad, truncate, widthOf } from './text.ts';
import { paragraphs } from './work.ts';

const labels = { backend: 'BACKEND', frontend: 'FRONTEND', qa: 'QA/AUDIT', librarian: 'LIBRARIAN' };
const paints = { green, yellow, red };
const fullWidth = 72;
const barCells = 5;
const finishedShown = 3;
const questionsShown = 2;

export function boardLines(board: Board, columns: number, rows = Number.POSITIVE_INFINITY): string[] {
	const width = Math.min(columns, fullWidth);
	const lower = paragraphs([
		laneLines(board.lanes, width),
		questionRows(board, width),
		[
			...waitingLines(board, width),
			`Next: ${bold(board.next)}`,
			...(board.drift ? [yellow('Draft changed — /accept-plan to load new tasks')] : []),
		],
	]);
	return paragraphs([epicLines(board.epics, width, rows - lower.length - 1), lower]);
}

function epicLines(epics: readonly Epic[], width: number, rows: number): string[] {
	const finished = epics.filter(({ status }) => isFinished(status)).slice(-finishedShown);
	const wanted = [...epics.filter(({ status }) => !isFinished(status)), ...finished];
	const shown =
		wanted.length === epics.length && wanted.length <= rows ? wanted : wanted.slice(0, Math.max(0, rows - 1));
	const counter = ({ tasks_done, tasks_total }: Epic): string => `${tasks_done}/${tasks_total}`;
	const counterWidth = shown.reduce((widest, epic) => Math.max(widest, counter(epic).length), 0);
	const lines = shown.map((epic) => {
		const start = `${epic.id}  ${bar(epic.tasks_done, epic.tasks_total, barCells)} ${counter(epic).padEnd(counterWidth)} `;
		const state = epic.status === 'paused' || isFinished(epic.status) ? ` (${epic.status})` : '';
		const title = truncate(inRow(epic.title), Math.max(8, width - start.length - state.length));
		const line = truncate(start + title + state, width);
		return isFinished(epic.status) ? dim(line) : line;
	});
	const hidden = epics.length - shown.length;
	return hidden > 0 && rows > 0 ? [...lines, dim(truncate(`${count(hidden, 'more epic')}: /epics`, width))] : lines;
}

function laneLines(lanes: readonly LaneReport[], width: number): string[] {
	const startsWith = (labelWidth: number, cells: number): string[] =>
		lanes.map(
			(lane) => `${labels[lane.lane].padEnd(labelWidth)} ${bar(lane.done, lane.total, cells)} ${counters(lane)} `,
		);
	// Room for an ellipsis, a space and the light. A narrow terminal gives up alignment and the bar first.
	const needed = (starts: string[]): number => Math.max(...starts.map(widthOf)) + 3;
	const roomy = startsWith(9, barCells);
	const starts = needed(roomy) <= width ? roomy : startsWith(0, 1);
	const end = Math.max(width, needed(starts)) - 2;
	return lanes.map(({ message, health }, index) => {
		const start = starts[index] ?? '';
		return `${pad(start + truncate(inRow(message) || '…', end - start.length), end)} ${paints[health]('●')}`;
	});
}

function counters({ lane, active, done, total, unplanned }: LaneReport): string {
	if (lane === 'qa' || lane === 'librarian') return '';
	return `A:${active} D:${total === 0 && unplanned > 0 ? '—' : `${done}/${total}`}`;
}

/** Full only when all is done, and empty only when nothing is. */
function bar(done: number, total: number, cells: number): string {
	const filled =
		done === 0 ? 0 : done === total ? cells : Math.min(cells - 1, Math.max(1, Math.floor((done / total) * cells)));
	return '■'.repeat(filled) + '□'.repeat(cells - filled);
}

// A proposed check is too long for a row, and nobody should approve one unseen.
function questionRows({ questions }: Board, width: number): string[] {
	const rows = questions
		.slice(0, questionsShown)
		.flatMap(({ task_id, question }) => [
			yellow(truncate(`${task_id} asks: ${inRow(question.text)}`, width)),
			truncate(`  /show ${task_id}, then /tell ${task_id} ${question.check ? '--yes' : 'TEXT'}`, width),
		]);
	const hidden = questions.length - questionsShown;
	return hidden > 0 ? [...rows, dim(truncate(`${count(hidden, 'more question')}: /status`, width))] : rows;
}

function waitingLines({ plans }: Board, width: number): string[] {
	const unknown = plans.filter(({ state }) => state === 'unknown').length;
	const others = plans.filter(({ state }) => state !== 'unknown');
	const name = others[0]?.plan_file.split('/').at(-1) ?? '';
	const more = others.length > 1 ? ` and ${others.length - 1} more` : '';
	return [
		...(unknown > 0 ? [`${count(unknown, 'plan')} not loaded: fuel accept-plan --all`] : []),
		...(others.length > 0 ? [dim(truncate(`Not accepted: ${inRow(name)}${more}`, width))] : []),
	];
}

// The light alone tells a lane's health, so outside text may not pose as a light, a status word or a line of the board.
function inRow(text: string): string {
	return cleanLine(text)
		.replace(/[A-Z]+/g, (word) => (/RUNNING|OK|BLOCKED|IDLE/.test(word) ? word.toLowerCase() : word))
		.replace(/Next:|Draft changed/g, (words) => words.toLowerCase())
		.replaceAll('●', '•')
		.trim();
}
