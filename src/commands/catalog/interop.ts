import { formats } from '../../plan/import/formats.ts';
import { type CommandModule, type CommandSpec, command } from '../support/spec.ts';

const group = 'Connect and set up';

export const init = command({
	name: 'init',
	group,
	summary: 'Create .fuel with a commented configuration; no other command needs it',
	details:
		"It suggests the project's test command as `verify`. Run it again at any time: your files are never overwritten.",
	writes: true,
	load: (): Promise<CommandModule> => import('../init.ts'),
});

export const importWork = command({
	name: 'import',
	group,
	summary: "Turn another tool's tasks or a Markdown plan into a draft",
	details:
		"Reads Task Master's tasks.json, Beads' issues.jsonl, the tasks.md of Spec Kit, OpenSpec and Kiro, a plan\n" +
		'whose steps are numbered headings, and `fuel export`. FILE may be - for a pipe. Importing it again\n' +
		'updates the same plan.',
	args: { file: { complete: 'file' } },
	options: {
		format: { value: 'FORMAT', choices: formats, help: 'In place of the one detected' },
		accept: { help: 'Also create the work, paused' },
		overwrite: { help: 'Replace a plan that was edited since it was imported' },
	},
	examples: ['fuel import .taskmaster/tasks/tasks.json', 'fuel import specs/001-login/tasks.md --accept'],
	writes: true,
	load: (): Promise<CommandModule> => import('../import.ts'),
});

export const exportWork = command({
	name: 'export',
	group,
	summary: "Write every epic and task as Fuel's JSON or as Beads JSONL",
	details: 'The format is fuel, unless the output file ends in .jsonl. `fuel import` reads both.',
	options: {
		format: { value: 'FORMAT', choices: ['fuel', 'beads'], help: 'The format' },
		output: { short: 'o', value: 'FILE', complete: 'file', help: 'Write to FILE instead of stdout' },
		force: { help: 'Replace FILE if it exists' },
	},
	examples: ['fuel export > backlog.json', 'fuel export --format beads -o issues.jsonl'],
	writes: false,
	load: (): Promise<CommandModule> => import('../export.ts'),
});

export const mcp = command({
	name: 'mcp',
	group,
	summary: 'Serve the tracker to Claude Code, Codex or an editor over MCP',
	details:
		'Its tools list ready work, read a task with its plan, claim it, finish it and check a plan.\n' +
		'None accepts a plan or releases an epic.',
	examples: ['claude mcp add fuel -- fuel mcp', 'codex mcp add fuel -- fuel mcp'],
	// Its writing tools refuse for themselves, so that the reading ones work inside a run.
	writes: false,
	load: (): Promise<CommandModule> => import('../mcp.ts'),
});

export const completion = command({
	name: 'completion',
	group,
	summary: 'Print a script that completes commands, flags and ids',
	args: { shell: { choices: ['bash', 'zsh', 'fish'] } },
	examples: [
		'eval "$(fuel completion bash)"    # in ~/.bashrc',
		'eval "$(fuel completion zsh)"     # in ~/.zshrc',
		'fuel completion fish > ~/.config/fish/completions/fuel.fish',
	],
	writes: false,
	load: (): Promise<CommandModule> => import('../completion.ts'),
});

export const complete = command({
	name: '__complete',
	summary: 'List what may follow a command line, for the completion scripts',
	args: { line: {}, piece: { optional: true } },
	writes: false,
	load: (): Promise<CommandModule> => import('../completion/complete.ts'),
});

export const interopCommands: CommandSpec[] = [init, importWork, exportWork, mcp, completion, complete];
