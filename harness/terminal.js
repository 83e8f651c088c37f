// Fuel in a real pseudo-terminal, with an emulator that keeps what the screen shows.
import { spawn } from 'node:child_process';
import { on } from 'node:events';
import { fileURLToPath } from 'node:url';
import xterm from '@xterm/headless';
import { fuelBin, onPath, until } from './test-project.js';

const bridge = fileURLToPath(new URL('terminal.py', import.meta.url));

export const keys = {
	enter: '\r',
	escape: '\x1b',
	up: '\x1b[A',
	down: '\x1b[B',
	tab: '\t',
	ctrlC: '\x03',
	ctrlD: '\x04',
	newline: '\n',
};
export const paste = (text) => `\x1b[200~${text}\x1b[201~`;

export function openTerminal(
	sandbox,
	args,
	{ columns = 100, rows = 40, env, program = [process.execPath, fuelBin] } = {},
) {
	const emulator = new xterm.Terminal({ cols: columns, rows, scrollback: 20_000, allowProposedApi: true });
	const child = spawn(onPath('python3'), [bridge, String(columns), String(rows), ...program, ...args], {
		cwd: sandbox.root,
		env: { ...sandbox.env, TERM: 'xterm-256color', ...env },
	});
	let report = '';
	child.stdin.on('error', () => {});
	child.stderr.on('data', (text) => (report += text));
	child.stdout.setEncoding('utf8').on('data', (text) => {
		terminal.raw += text;
		emulator.write(text);
	});
	const terminal = {
		raw: '',
		emulator,
		/** The scrollback and the screen. */
		text() {
			const buffer = emulator.buffer.active;
			return Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row).translateToString(true).trimEnd())
				.join('\n')
				.trimEnd();
		},
		press: (text) => child.stdin.write(text),
		/** Types a line, and presses Enter once it shows. */
		async type(line) {
			const before = terminal.raw.length;
			terminal.press(line);
			await until(() => terminal.raw.length > before || line === '');
			terminal.press(keys.enter);
		},
		waitFor: (text, times = 1) =>
			until(
				() => terminal.text().split(text).length > times,
				() => `"${text}" on:\n${terminal.text()}`,
			),
		/** When the program next writes that text, by `performance.now()`. Exact, where `waitFor` polls. */
		async nextOutput(text) {
			let heard = '';
			for await (const [piece] of on(child.stdout, 'data', { close: ['end'], signal: AbortSignal.timeout(120_000) })) {
				heard += piece;
				if (heard.includes(text)) return performance.now();
			}
			throw new Error(`It ended without "${text}":\n${terminal.raw}`);
		},
		pid: () => Number.parseInt(report, 10),
		hangUp: () => child.stdin.end(),
		/** `{code, restored}`. A negative code is a signal. */
		result: new Promise((resolve) =>
			child.on('close', () => emulator.write('', () => resolve(JSON.parse(report.trim().split('\n').at(-1))))),
		),
	};
	sandbox.defer(() => terminal.hangUp() && terminal.result);
	return terminal;
}
