// A step's input as a model reads it. Each fact stands once, and text stays text.
import { prompt } from '../../project/prompts.ts';
import type { HistoryEntry } from '../../tracker/runs/runs.ts';
import type { CommandResult } from '../../workspace/commands.ts';
import type { EffectiveCriterion } from '../core/contracts.ts';

/** As `input.json` holds it. A part that is not named here is shown as it is, as text or as JSON. */
export interface Input {
	accepted_plan?: string;
	user_words?: string;
	epic_criteria?: { id: string; text: string }[];
	task?: Record<string, unknown>;
	criteria?: EffectiveCriterion[];
	check_results?: CommandResult[];
	journal?: HistoryEntry[];
	user_advice?: string[];
	work_so_far?: string;
	step?: { role: string; [field: string]: unknown };
	[part: string]: unknown;
}

/** What is the same for every task of an epic. It follows the system prompt, which providers cache. */
export function renderBackground({ accepted_plan, user_words }: Input): string {
	const parts = render({ accepted_plan, user_words });
	return user_words ? `${parts}\n\n${prompt('run/notices#user-words')}` : parts;
}

/** A context that has had `earlier` gets only what has changed since. */
export function renderMessage(input: Input, earlier?: Input): string {
	if (!earlier) return render(partsOf(input));
	const had = partsOf(earlier);
	const known = new Set(earlier.journal?.map((entry) => JSON.stringify(entry)));
	const now = partsOf({
		...input,
		// Only the do step's context goes on, and it knows what it did.
		work_so_far: undefined,
		journal: input.journal?.filter((entry) => entry.author !== 'do' && !known.has(JSON.stringify(entry))),
		user_advice: input.user_advice?.slice(earlier.user_advice?.length),
	});
	const isNew = (name: string): boolean =>
		['journal', 'user_advice', 'notice', 'step'].includes(name) || textOf(now[name]) !== textOf(had[name]);
	return render(Object.fromEntries(Object.entries(now).filter(([name]) => isNew(name))));
}

function partsOf(input: Input): Record<string, unknown> {
	const { accepted_plan: _plan, user_words: _words, epic_criteria, other_tasks, blockers, notes, ...own } = input;
	const { task, criteria = [], check_results, journal = [], user_advice = [], step, ...rest } = own;
	const { id, plan_key, title, type, files, description } = task ?? {};
	return {
		epic_criteria: epic_criteria?.filter(({ id }) => !criteria.some((due) => due.id === id)),
		other_tasks,
		blockers,
		notes,
		task: task && { id, plan_key, title, type, files },
		description,
		// The text of TASK is the task's title.
		criteria: criteria.map(({ id, text }) => (id === 'TASK' ? { id } : { id, text })),
		checks: renderChecks(criteria, check_results),
		...rest,
		journal: renderHistory(journal, step?.role),
		user_advice: user_advice.map((text) => element('said', text)).join('\n'),
		step,
	};
}

function renderChecks(criteria: readonly EffectiveCriterion[], results?: readonly CommandResult[]): string {
	const commands = results?.map(({ command }) => command) ?? new Set(criteria.flatMap(({ checks }) => checks));
	return [...commands]
		.map((command, index) => {
			const ids = criteria.filter(({ checks }) => checks.includes(command)).map(({ id }) => id);
			const { result, output } = results?.[index] ?? {};
			const text = output ? `${command}\n${element('output', output)}` : command;
			return element('check', text, { for: ids.join(','), result });
		})
		.join('\n');
}

function renderHistory(entries: readonly HistoryEntry[], role: string | undefined): string {
	// A command's output is out of date once the checks have run again.
	const current = role === 'check' ? entries.length : entries.findLastIndex(({ author }) => author === 'check');
	return entries
		.map(({ author, iteration, summary, details }, index) => {
			// A plan step's details are `work_plan`.
			const shown =
				author === 'plan' ? [] : details.map((text) => (index < current ? (text.split('\n')[0] ?? '') : text));
			return element('entry', [summary, ...shown].join('\n'), { by: author, iteration: iteration?.toString() });
		})
		.join('\n');
}

function render(parts: Record<string, unknown>): string {
	return Object.entries(parts)
		.flatMap(([name, value]) => (textOf(value) === '' ? [] : element(name, textOf(value))))
		.join('\n\n');
}

function textOf(value: unknown): string {
	if (value === undefined || (Array.isArray(value) && value.length === 0)) return '';
	return typeof value === 'string' ? value : JSON.stringify(value);
}

function element(name: string, text: string, attributes: Record<string, string | undefined> = {}): string {
	const shown = Object.entries(attributes).flatMap(([key, value]) => (value ? ` ${key}=${JSON.stringify(value)}` : []));
	return `<${name}${shown.join('')}>\n${text.replaceAll(`</${name}>`, `<\\/${name}>`)}\n</${name}>`;
}
