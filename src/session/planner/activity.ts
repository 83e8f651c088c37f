import { toolPrefix } from '../../agents/claude/control.ts';
import type { ClaudeEvent } from '../../agents/claude/turn.ts';
import type { Project } from '../../project/project.ts';
import type { SessionEvent } from '../events.ts';
import { describeRead } from './reads.ts';

/** What the user sees of an event of Claude Code's. */
export function sessionEventsOf(project: Project, event: ClaudeEvent): SessionEvent[] {
	switch (event.type) {
		case 'message_start':
			return [];
		case 'text':
			return [event];
		case 'text_end':
			return [{ type: 'reply', text: event.text }];
		case 'tool_start':
			return [
				{
					type: 'working',
					label: event.name.startsWith(toolPrefix) && event.name.endsWith('_plan') ? 'Writing the plan' : 'Thinking',
				},
			];
		case 'tool':
			return [describeRead(project, event.name, event.input) ?? []].flat().map((text) => ({ type: 'activity', text }));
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
	}
}
