// What the planner is told besides the user's words.
import { unifiedDiff } from '../../plan/diff.ts';
import type { Finding } from '../../plan/model.ts';
import { projectTemplate } from '../../plan/template.ts';
import { projectPath } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import { realPath } from '../../system/files.ts';
import { listSome, oneLine } from '../../system/words.ts';
import { lookUpEpic } from '../../tracker/work/epics.ts';
import type { Tracker } from '../../tracker/tracker.ts';
import { listRuns } from '../../tracker/runs/runs.ts';
import { listTasks, type Task } from '../../tracker/work/tasks.ts';
import type { Conversation } from '../conversation.ts';
import type { Entry } from '../draft/stored-conversation.ts';

const limits = { planCharacters: 200_000, tasks: 200, findings: 40, reasonCharacters: 1000 };
const sentAgain = { characters: 24_000, entryCharacters: 6000 };

export function systemPrompt({ project, purpose }: Conversation): string {
	if (purpose === 'discuss') return prompt('discuss');
	const template = projectTemplate(project);
	return template ? `${prompt('planner')}\n\n${prompt('planner-notes#template', { template })}` : prompt('planner');
}

/** The reminder leads, so that Claude Code never takes a message for one of its own commands. */
export function briefing(conversation: Conversation, isFresh: boolean): string[] {
	const { document, notes, purpose } = conversation;
	const { entries, mode } = conversation.stored;
	const parts = [prompt(`planner-notes#reminder-${purpose}`)];
	if (isFresh) {
		const folder = projectPath(conversation.project, realPath(conversation.cwd));
		if (folder) parts.push(prompt('planner-notes#started-in', { folder }));
		if (entries.length > 0) parts.push(prompt('planner-notes#earlier', { conversation: recap(entries) }));
		if (document.hasPlan) parts.push(currentPlan(conversation));
		if (document.id) parts.push(...epicState(conversation.tracker, document.id));
		else if (mode && purpose === 'plan') parts.push(prompt('planner-notes#mode', { mode }));
		conversation.seen = document.text;
	}
	conversation.isBehind = false;
	return [...parts, ...notes.splice(0), ...unseenChanges(conversation)];
}

/** What happened to the plan file that the planner does not know of. Asking counts as telling it. */
export function unseenChanges(conversation: Conversation): string[] {
	const { document, seen } = conversation;
	if (seen === document.text) return [];
	conversation.seen = document.text;
	if (!document.hasPlan) return [prompt('planner-notes#gone')];
	const diff = unifiedDiff(document.name, seen, document.text);
	const isShort = diff.length < Math.min(limits.planCharacters, Math.max(2000, document.text.length));
	return [
		prompt('planner-notes#changed', { change: isShort ? `<diff>\n${diff}\n</diff>` : currentPlan(conversation) }),
	];
}

export function findingsText(findings: readonly Finding[]): string {
	return listSome(
		findings.map(({ severity, line, message }) => `${severity}, line ${line}: ${message}`),
		limits.findings,
		'\n',
	);
}

export function taskLine({ id, epic_id, plan_key, status, title, stop_reason }: Task): string {
	return `${plan_key ? `${epic_id}/${plan_key}` : id} [${status}${stop_reason ? `: ${stop_reason}` : ''}] ${title.slice(0, 200)}`;
}

function currentPlan({ document: { name, text } }: Conversation): string {
	return text.length > limits.planCharacters
		? prompt('planner-notes#long-plan', { name })
		: prompt('planner-notes#plan', { name, text });
}

function epicState(tracker: Tracker, id: string): string[] {
	return tracker.use((db) => {
		const epic = lookUpEpic(db, id);
		if (!epic) return [];
		const whyFailed = (task: Task): string => {
			const [run] = task.status === 'failed' ? listRuns(db, { taskId: task.id, limit: 1 }) : [];
			return run?.message ? `\n  ${oneLine(run.message).slice(0, limits.reasonCharacters)}` : '';
		};
		const lines = listTasks(db, { epicId: id }).map((task) => taskLine(task) + whyFailed(task));
		const tasks = listSome(lines, limits.tasks, '\n');
		return [prompt('planner-notes#epic', { id, status: epic.status, tasks })];
	});
}

/** The conversation for a planner that has not seen it: its first message, and as much of its end as fits. */
function recap(entries: readonly Entry[]): string {
	const half = sentAgain.entryCharacters / 2;
	const [first, ...rest] = entries.map(({ role, text }) => {
		const clipped =
			text.length > sentAgain.entryCharacters ? `${text.slice(0, half)}\n[…]\n${text.slice(-half)}` : text;
		return role === 'fuel' ? clipped : `<${role}>${clipped}</${role}>`;
	});
	let size = first?.length ?? 0;
	const recent = rest
		.toReversed()
		.filter(({ length }) => (size += length) <= sentAgain.characters)
		.reverse();
	return [first ?? [], recent.length < rest.length ? '[…]' : [], recent].flat().join('\n');
}
