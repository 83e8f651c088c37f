// What the planner is told besides the user's words.
import { join } from 'node:path';
import { unifiedDiff } from '../../plan/diff.ts';
import type { Finding } from '../../plan/model.ts';
import { projectTemplate } from '../../plan/template.ts';
import { loadUntrustedConfig } from '../../project/config/load.ts';
import { projectPath } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import { listFolder, realPath } from '../../system/files.ts';
import { listSome, oneLine } from '../../system/words.ts';
import { lookUpEpic } from '../../tracker/work/epics.ts';
import type { Tracker } from '../../tracker/tracker.ts';
import { listRuns } from '../../tracker/runs/runs.ts';
import { landedCommits } from '../../tracker/work/epic-branch.ts';
import { getTask, listTasks, type Task } from '../../tracker/work/tasks.ts';
import { kindOf } from '../../workspace/ecosystems/ecosystems.ts';
import type { Conversation } from '../conversation.ts';
import { recap } from '../draft/excerpts.ts';

const limits = { planCharacters: 200_000, afterCompaction: 35_000, tasks: 200, findings: 40, reasonCharacters: 1000 };

export function systemPrompt({ project, purpose }: Conversation): string {
	if (purpose === 'discuss') return prompt('discuss');
	const template = projectTemplate(project);
	const { workspace, sandbox } = loadUntrustedConfig(project);
	const copies = listFolder(project.root).filter((name) => kindOf(join(project.root, name)) === 'dependencies');
	const given = Object.entries({ copies, ...workspace, ...sandbox }).filter(([, list]) => list.length > 0);
	const settings = given.length > 0 ? JSON.stringify(Object.fromEntries(given)) : 'the installed dependencies';
	return [
		prompt('planner'),
		prompt('planner-notes#workspace', { settings }),
		template && prompt('planner-notes#template', { template }),
	]
		.filter(Boolean)
		.join('\n\n');
}

/** The reminder leads, so that Claude Code never takes a message for one of its own commands. */
export function briefing(
	conversation: Conversation,
	knows: 'all' | 'transcript' | 'nothing',
	notes: string[],
): string[] {
	const { document, purpose } = conversation;
	const { entries, transcript } = conversation.stored;
	const parts = [prompt(`planner-notes#reminder-${purpose}`)];
	if (knows !== 'all') {
		const folder = projectPath(conversation.project, realPath(conversation.cwd));
		if (folder) parts.push(prompt('planner-notes#started-in', { folder }));
		const unknown = entries.slice(knows === 'transcript' ? transcript?.entries : 0);
		if (unknown.length > 0)
			parts.push(
				prompt(`planner-notes#${knows === 'nothing' ? 'earlier' : 'since'}`, { conversation: recap(unknown) }),
			);
		parts.push(...standing(conversation, limits.planCharacters));
		conversation.seen = document.text;
	}
	conversation.isBehind = false;
	return [...parts, ...notes, ...unseenChanges(conversation)];
}

/** A summary holds neither the plan nor its path, and a write from memory would drop parts of it. */
export function afterCompaction(conversation: Conversation): string {
	const { document, dialogue, purpose } = conversation;
	dialogue.notice(
		`Claude Code summarised the conversation to make room.${document.hasPlan ? ' The planner has the plan again.' : ''}`,
	);
	// A plan that is too long to go along is sent in answer to the next write, which is refused.
	if (document.text.length > limits.afterCompaction) conversation.seen = '';
	const parts = [prompt('planner-notes#compacted'), ...standing(conversation, limits.afterCompaction)];
	return [prompt(`planner-notes#reminder-${purpose}`), ...parts].join('\n\n');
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

function standing(conversation: Conversation, planLimit: number): string[] {
	const {
		document,
		tracker,
		purpose,
		stored: { mode },
	} = conversation;
	const plan = document.hasPlan ? [currentPlan(conversation, planLimit)] : [];
	if (document.id) return [...plan, ...epicState(tracker, document.id)];
	return mode && purpose === 'plan' ? [...plan, prompt('planner-notes#mode', { mode })] : plan;
}

function currentPlan({ document: { name, text } }: Conversation, limit = limits.planCharacters): string {
	return text.length > limit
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
		const landed = landedCommits(db, id).map(
			({ task_id, commit }) => `${commit.slice(0, 12)} ${taskLine(getTask(db, task_id))}`,
		);
		const commits = {
			branch: epic.branch ?? 'the branch that was checked out',
			commits: listSome(landed, limits.tasks, '\n'),
		};
		return [
			prompt('planner-notes#epic', { id, status: epic.status, tasks }),
			...(landed.length > 0 ? [prompt('run/epic#commits', commits)] : []),
		];
	});
}
