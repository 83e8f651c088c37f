import { isAbsolute, relative } from 'node:path';
import { oneLine } from '../system/words.ts';
import type { AgentEvent } from './agent.ts';

type Input = Record<string, unknown>;

const subjects = 'command pattern file_path notebook_path path url query skill description'.split(' ');

/** A tool call in one line, such as "Read src/server.ts". Whoever shows it cuts it to fit. */
export function describeCall(tool: string, input: Input, cwd: string): string {
	return oneLine(spellCall(tool, input, cwd));
}

function spellCall(tool: string, input: Input, cwd: string): string {
	const subject = firstText(input, subjects) ?? '';
	const isPath = isAbsolute(subject) && subject !== input.command && subject !== input.pattern;
	return `${tool} ${isPath ? relative(cwd, subject) : subject.trim()}`;
}

export function callEvent(tool: string, input: Input, cwd: string): AgentEvent {
	const old = firstText(input, ['old', 'old_string']) ?? '';
	const written = firstText(input, ['new', 'new_string', 'new_source', 'content']);
	const text = spellCall(tool, input, cwd);
	return {
		type: 'call',
		text: oneLine(text),
		multiline: text.includes('\n') ? text : undefined,
		edit: written === undefined ? undefined : { old, new: written },
	};
}

/** Undefined for what only repeats a file, or confirms an edit. */
export function resultEvent(tool: string, text: string, isError: boolean): AgentEvent | undefined {
	return isError || /^(bash|run|mcp_|agent$)/i.test(tool) ? { type: 'result', text, isError } : undefined;
}

// Each agent has its own name for the same field.
function firstText(input: Input, names: string[]): string | undefined {
	return names.map((name) => input[name]).find((value) => typeof value === 'string');
}
