// Callbacks that Claude Code makes into Fuel. Unlike permission rules, they hold under every managed setting.
import { basename, dirname } from 'node:path';
import { realPath } from '../../system/files.ts';
import { textOf } from '../paths.ts';
import type { Rules } from '../rules/rules.ts';
import type { HookInput } from './messages.ts';

// A callback's text is cut at 10,000 characters, so several share the instructions. Claude Code saves a longer rest to a file.
const pieceLength = 9000;
const pieceIds = ['0', '1', '2', '3', '4'];
const fileTool = /^(Read|Grep|Glob|Edit|Write|NotebookEdit)$/;
const ownTool = /^(mcp__fuel__|StructuredOutput$)/;

export class Hooks {
	private readonly rules: Rules | undefined;
	private readonly asksAlways: boolean;
	private readonly afterCompaction: (() => string) | undefined;
	private reminder: string[] | undefined;
	private readonly pieces = new Map<string, string[]>();
	private readonly ownIds = new Set<string>();

	/** With `asksAlways`, no call of a built-in tool gets past the client's `permit`. */
	constructor(rules: Rules | undefined, asksAlways: boolean, afterCompaction?: () => string) {
		this.rules = rules;
		this.asksAlways = asksAlways;
		this.afterCompaction = afterCompaction;
		rules?.forget();
	}

	/** For the handshake. */
	get matchers(): object {
		return {
			PreToolUse: [
				{ hookCallbackIds: ['decide'] },
				{ matcher: 'Read|Edit|Write|NotebookEdit|Bash', hookCallbackIds: pieceIds },
			],
			PreCompact: [{ hookCallbackIds: ['compact'] }],
			SessionStart: this.afterCompaction ? [{ matcher: 'compact', hookCallbackIds: pieceIds }] : [],
		};
	}

	answer(id: string, input: HookInput): object {
		if (input.tool_use_id) this.ownIds.add(input.tool_use_id);
		if (id === 'compact') {
			this.rules?.forget();
			this.reminder = undefined;
			return {};
		}
		if (input.hook_event_name === 'SessionStart') {
			this.reminder ??= piecesOf(this.afterCompaction?.() ?? '');
			return { hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext: this.reminder[Number(id)] } };
		}
		const output = id === 'decide' ? this.decide(input) : { additionalContext: this.instructions(input)[Number(id)] };
		return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...output } };
	}

	/** A command's long output is saved under a name that only its result gives. */
	noteSavedOutput(path: string): void {
		this.ownIds.add(basename(path));
	}

	/** Whether a call only looks at long output that Claude Code saved for this very context. */
	readsSavedOutput(tool: string, input: Record<string, unknown>): boolean {
		const named = textOf({ Read: input.file_path, Grep: input.path }[tool]);
		if (!named.includes('tool-results')) return false;
		const path = realPath(named);
		return basename(dirname(path)) === 'tool-results' && [...this.ownIds].some((id) => basename(path).includes(id));
	}

	private decide({ tool_name = '' }: HookInput): object {
		if (ownTool.test(tool_name)) return { permissionDecision: 'allow' };
		// The user's own settings could let a file tool out of the workspace.
		return this.asksAlways || fileTool.test(tool_name) ? { permissionDecision: 'ask' } : {};
	}

	private instructions({ tool_use_id = '', tool_input = {}, agent_id }: HookInput): string[] {
		const known = this.pieces.get(tool_use_id);
		// What a subagent is told would be lost to the context that started it.
		if (known || agent_id || !this.rules) return known ?? [];
		const { file_path, notebook_path, command } = tool_input;
		const text =
			typeof command === 'string'
				? this.rules.arrivingWithCommand(command)
				: this.rules.arriving(textOf(file_path ?? notebook_path));
		if (text) this.pieces.set(tool_use_id, piecesOf(text));
		return this.pieces.get(tool_use_id) ?? [];
	}
}

function piecesOf(text: string): string[] {
	const pieces = text.match(new RegExp(`[^]{1,${pieceLength}}(?:\\n|$)|[^]{1,${pieceLength}}`, 'g')) ?? [];
	const last = pieceIds.length - 1;
	return [...pieces.slice(0, last), pieces.slice(last).join('')].filter(Boolean);
}

/** As flags, which `allowManagedPermissionRulesOnly` keeps while it drops the rules of `--settings`. */
export function denyFlags(rules: readonly string[]): string[] {
	return rules.map((rule) => `--disallowedTools=${rule}`);
}
