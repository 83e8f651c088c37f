// What Gemini CLI's policies deny its own tools.
import { join, relative } from 'node:path';
import * as z from 'zod';
import { isInside } from '../../project/project.ts';
import { listFolder } from '../../system/files.ts';
import { commandParts, type Denies } from './deny.ts';
import { inCheckout, type Layout, readSettingsFile } from './settings.ts';

const names = z.union([z.string().transform((name) => [name]), z.array(z.string())]);
const pattern = (start: string): z.ZodType<RegExp, string> =>
	z.string().transform((source, context) => {
		try {
			return new RegExp(`${start}(?:${source.replace('(?i)', '')})`, source.includes('(?i)') ? 'i' : '');
		} catch {
			context.addIssue('Fuel cannot read this regular expression');
			return z.NEVER;
		}
	});
const rule = z.object({
	toolName: names.default(['*']),
	decision: z.string(),
	priority: z.number().default(0),
	commandPrefix: names.optional(),
	commandRegex: pattern('"command":"').optional(),
	argsPattern: pattern('').optional(),
	modes: z.array(z.string()).default(['default']),
	interactive: z.boolean().default(false),
	mcpName: z.unknown().optional(),
	subagent: z.unknown().optional(),
	toolAnnotations: z.unknown().optional(),
});
const policy = z.object({ rule: z.array(rule).default([]) });
const adminDir = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

export function geminiDenies(layout: Layout, env: NodeJS.ProcessEnv): Denies {
	const rules = [adminDir, join(env.GEMINI_CLI_HOME || layout.home, '.gemini')].flatMap((folder) =>
		listFolder(join(folder, 'policies'))
			.filter((name) => name.endsWith('.toml'))
			.flatMap((name) => readSettingsFile(join(folder, 'policies', name), policy, 'policies').rule)
			.filter(({ modes }) => modes.includes('default') || modes.includes('yolo'))
			.filter((each) => !(each.interactive || each.mcpName || each.subagent || each.toolAnnotations))
			.sort((left, right) => right.priority - left.priority),
	);
	// Nobody is there to answer `ask_user`.
	const denies = (tool: string, field: string, value: string): boolean => {
		const args = `{\0"${field}":${JSON.stringify(value)}\0}`;
		const starts = (prefix: string): boolean => field === 'command' && `${value} `.startsWith(`${prefix.trim()} `);
		const found = rules.find(
			({ toolName, commandPrefix, commandRegex, argsPattern }) =>
				(toolName.includes(tool) || toolName.includes('*')) &&
				(commandPrefix?.some(starts) ?? (commandRegex ?? argsPattern)?.test(args) ?? true),
		);
		return found !== undefined && found.decision !== 'allow';
	};
	const tools = { read: ['read_file'], write: ['read_file', 'write_file', 'replace'] };
	return {
		deniesPath: (path, use) =>
			path !== layout.top &&
			isInside(layout.top, path) &&
			[inCheckout(layout, path), relative(layout.cwd, path)].some((name) =>
				tools[use].some((tool) => denies(tool, 'file_path', name)),
			),
		deniesCommand: (command) => commandParts(command).some((part) => denies('run_shell_command', 'command', part)),
	};
}
