import { resolve } from 'node:path';
import { toolPrefix } from '../../agents/claude/control.ts';
import { readTools } from '../../agents/claude/read-only.ts';
import { type Area, reachOf, reachOfCall, textOf } from '../../agents/paths.ts';
import { type Project, projectPath } from '../../project/project.ts';
import { oneLine } from '../../system/words.ts';
import type { SessionEvent } from '../events.ts';
import type { PlannerEvent } from './planner.ts';

type Input = Record<string, unknown>;

/** What the user sees of an event of the planner's. */
export function sessionEventsOf(project: Project, area: Area, event: PlannerEvent): SessionEvent[] {
	switch (event.type) {
		case 'text':
		case 'notice':
			return [event];
		case 'text_end':
			return [{ type: 'reply', text: event.text }];
		case 'note':
			return [{ type: 'activity', text: oneLine(event.text) }];
		case 'tool_start':
			return [
				{
					type: 'working',
					label: event.name.startsWith(toolPrefix) && event.name.endsWith('_plan') ? 'Writing the plan' : 'Thinking',
				},
			];
		case 'tool':
			return calledLines(project, area, event.name, event.input);
		case 'decided':
			return [callLine(project, event.name, event.input, event.isAllowed)];
		case 'retry':
			return [
				{
					type: 'retry',
					attempt: event.attempt,
					limit: event.limit,
					delay_ms: Math.round(event.delayMs),
					status: event.status ?? null,
				},
			];
		default:
			return [];
	}
}

/** The same for a scout or the critic, whose words are not for the user. */
export function sideEventsOf(project: Project, area: Area, event: PlannerEvent): SessionEvent[] {
	return sessionEventsOf(project, area, event).filter(({ type }) => ['activity', 'retry', 'notice'].includes(type));
}

/** Whether a call's fate is open when it is made. It is then shown once it has been decided. */
export function needsLeave(area: Area, tool: string, input: Input): boolean {
	return tool.startsWith('Web') || (readTools.includes(tool) && reachOfCall(area, tool, input).place === 'outside');
}

// Claude Code refuses a denied file without asking, so that shows here.
function calledLines(project: Project, area: Area, tool: string, input: Input): SessionEvent[] {
	if (tool === `${toolPrefix}git`)
		return [callLine(project, 'Git', input, reachOf(area, textOf(input.path)).place === 'inside')];
	if (!readTools.includes(tool) || needsLeave(area, tool, input)) return [];
	return [callLine(project, tool, input, reachOfCall(area, tool, input).place === 'inside')];
}

function callLine(project: Project, tool: string, input: Input, isAllowed: boolean): SessionEvent {
	const words = (...keys: string[]): string => oneLine(keys.map((key) => textOf(input[key])).join(' ')).slice(0, 200);
	const path = projectPath(project, resolve(project.root, textOf(input.file_path ?? input.path)));
	const search = `${words('pattern')}${path ? ` in ${path}` : ''}`;
	const line = {
		Read: `Read ${path}`,
		Grep: `Search ${search}`,
		Glob: `List ${search}`,
		Git: `Git ${words('action', 'base', 'commit', 'message', 'code', 'path')}`,
		WebFetch: `Fetch ${words('url')}`,
		WebSearch: `Search the web for ${words('query')}`,
	}[tool];
	return { type: 'activity', text: `${isAllowed ? '' : 'Denied: '}${line ?? tool}` };
}
