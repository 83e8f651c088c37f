import { readFileSync } from 'node:fs';
import type { Health } from './health.ts';
import { packagePath } from '../../system/package.ts';
import { isTerminal, note, print, printJson } from '../../terminal/output.ts';
import { dim, green, red, yellow } from '../../terminal/style.ts';
import { clean, cleanLine, pad, widthOf } from '../../terminal/text.ts';
import { command } from '../cli/command.ts';

const paints = { ok: green, warning: yellow, error: red };

export const group = 'Connect and set up';

export const commands = [
	command({
		name: 'mcp',
		summary: 'Serve the tracker to Claude Code, Codex or an editor over MCP',
		details:
			'Its tools list ready work, read a task with its plan, claim it, finish it and check a plan.\n' +
			'No tool accepts a plan or releases an epic.',
		examples: ['claude mcp add fuel -- fuel mcp', 'codex mcp add fuel -- fuel mcp'],
		// Its writing tools refuse for themselves, so that the reading ones work inside a run.
		writes: false,
		async run({ cwd }) {
			const { serveMcp } = await import('../../mcp/server.ts');
			// A client that has gone needs no reply.
			process.stdout.on('error', () => process.stdin.destroy());
			if (isTerminal('stdin'))
				note('Waiting for an MCP client on stdin; Ctrl+C quits. `fuel mcp --help` shows how to connect one.');
			await serveMcp({ cwd, env: process.env });
		},
	}),

	command({
		name: 'completion',
		summary: 'Print a script that completes commands, flags and ids',
		args: { shell: { choices: ['bash', 'zsh', 'fish'] } },
		examples: [
			'eval "$(fuel completion bash)"    # in ~/.bashrc',
			'eval "$(fuel completion zsh)"     # in ~/.zshrc',
			'fuel completion fish > ~/.config/fish/completions/fuel.fish',
		],
		writes: false,
		run({ args: { shell }, json }) {
			const script = readFileSync(packagePath('completions', `fuel.${shell}`), 'utf8').replaceAll('\r\n', '\n');
			if (json) printJson({ shell, script });
			else print(script.trimEnd());
		},
	}),

	command({
		name: 'doctor',
		summary: 'Check Node, git, the database, the configuration, the plans and each agent',
		details:
			'Spends no tokens and changes nothing. Exits with 1 if something needs fixing; a warning alone exits with 0.',
		writes: false,
		async run({ tracker, json }) {
			const { examine } = await import('./health.ts');
			const checks = await examine(tracker, process.env);
			if (json) printJson(checks.map((check) => ({ ...check, hint: check.hint ?? null })));
			else print(report(checks));
			return checks.some(({ status }) => status === 'error') ? 1 : 0;
		},
	}),
];

function report(checks: Health[]): string[] {
	const width = Math.max(...checks.map(({ name }) => widthOf(cleanLine(name))));
	const indent = ' '.repeat(width + 11);
	return checks.flatMap(({ name, status, message, hint }) => [
		`${paints[status](pad(status, 7))}  ${pad(cleanLine(name), width)}  ${clean(message).replaceAll('\n', `\n${indent}`)}`,
		...(hint ? [indent + dim(cleanLine(hint))] : []),
	]);
}
