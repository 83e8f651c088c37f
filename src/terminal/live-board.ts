// The board at the foot of a terminal, redrawn as things change, above a prompt. Commands' output scrolls by above it.
import { createInterface, type Interface } from 'node:readline';
import { write } from './output.ts';
import { dim } from './style.ts';
import { cleanLine, truncate, widthOf } from './text.ts';

export interface LiveBoard {
	/** The board as it is now. */
	draw(columns: number, rows: number): string[];
	/** For completion, without their slashes. */
	commands: readonly string[];
	/** Runs a command, which has the terminal until it ends. */
	run(words: string[]): Promise<void>;
}

const prompt = '> ';
const help = '/go  /accept-plan  /draft-plan  /help  /quit';
const ctrlL = '\f';
const refreshMs = 400;

/** Gives the exit code. */
export async function showLiveBoard(board: LiveBoard): Promise<number> {
	const history: string[] = [];
	for (;;) {
		const answer = await askBelow(board, history);
		if (typeof answer === 'number') return answer;
		const words = splitWords(answer);
		if (/^\/?(?:q|quit|exit)$/.test(words[0] ?? '')) return 0;
		if (words.length === 0 || words[0] === '/board') continue;
		write('stdout', `${dim(prompt + cleanLine(answer))}\n`);
		if (words[0]?.startsWith('/')) await board.run(words[0] === '/help' ? ['help', ...words.slice(1)] : words);
		else write('stdout', 'Commands start with a slash, as in /go. /help lists them.\n');
		write('stdout', '\n');
	}
}

/** The line that was typed, once the board is erased; or an exit code, with the board left standing. */
async function askBelow(board: LiveBoard, history: string[]): Promise<string | number> {
	const names = [...board.commands, 'help', 'quit'].map((name) => `/${name} `);
	const input = createInterface({
		input: process.stdin,
		output: process.stdout,
		prompt,
		history,
		// A list of candidates would push the board out of place, so Tab takes the first.
		completer: (line: string) => [names.filter((name) => name.startsWith(line)).slice(0, 1), line],
	});
	const frame = new Frame(input);
	let timer: NodeJS.Timeout | undefined;
	const startOver = (): void => frame.reset();
	const pressed = (character: string | undefined): void => {
		if (character === ctrlL) startOver();
	};
	process.stdout.on('resize', startOver);
	process.stdin.on('keypress', pressed);
	try {
		return await new Promise((resolve, reject) => {
			const refresh = (): void => {
				const started = Date.now();
				try {
					const { columns, rows } = screenSize();
					frame.show([...board.draw(columns, rows - 4), '', dim(truncate(help, columns))]);
					// A very large project is read less often, rather than all the time.
					timer = setTimeout(refresh, Math.max(refreshMs, (Date.now() - started) * 10));
				} catch (error) {
					reject(error);
				}
			};
			input.once('line', (line) => {
				frame.erase(rowsOf([prompt + line + ' ']));
				resolve(line.trim());
			});
			input.on('SIGINT', () => resolve(130));
			input.on('SIGCONT', startOver);
			input.on('close', () => resolve(0));
			refresh();
		});
	} finally {
		clearTimeout(timer);
		process.stdout.off('resize', startOver);
		process.stdin.off('keypress', pressed);
		input.close();
		write('stdout', '\r\x1b[J');
	}
}

/** The lines above the prompt. */
class Frame {
	private readonly input: Interface;
	private lines: string[] = [];

	constructor(input: Interface) {
		this.input = input;
	}

	show(lines: string[]): void {
		if (lines.join('\n') === this.lines.join('\n')) return;
		const { rows, cols } = this.input.getCursorPos();
		// Drawn here, as readline loses count of its rows after a paste. The space makes a full row wrap.
		const typed = `${prompt}${this.input.line} `;
		const back = `${up(rowsOf([typed]) - 1 - rows)}\x1b[${cols + 1}G`;
		write('stdout', `${this.erasure(rows)}${lines.join('\n')}\n${typed}${back}`);
		this.lines = lines;
	}

	erase(rowsBelow: number): void {
		write('stdout', this.erasure(rowsBelow));
		this.lines = [];
	}

	/** For when the screen has moved in ways that cannot be known. */
	reset(): void {
		write('stdout', '\x1b[H\x1b[J');
		this.lines = [];
		this.input.resume();
	}

	private erasure(rowsBelow: number): string {
		return `\r${up(this.lines.length === 0 ? 0 : rowsOf(this.lines) + rowsBelow)}\x1b[J`;
	}
}

function up(rows: number): string {
	return rows > 0 ? `\x1b[${rows}A` : '';
}

function screenSize(): { columns: number; rows: number } {
	return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

function rowsOf(lines: readonly string[]): number {
	return lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(widthOf(line) / screenSize().columns)), 0);
}

/** Only a quote that opens a word or a value groups, unlike in a shell, so that a title keeps its apostrophes. */
function splitWords(line: string): string[] {
	return [...line.matchAll(/(--[\w-]+=)?(?:"([^"]*)"|'([^']*)')(?=\s|$)|\S+/g)].map(
		([whole, option = '', double, single]) => {
			const quoted = double ?? single;
			return quoted === undefined ? whole : option + quoted;
		},
	);
}
