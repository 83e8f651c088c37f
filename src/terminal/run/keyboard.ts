// Holds the keyboard while a run goes on, so that nothing that is typed is left for the shell to run.
import { createInterface, type Interface, type Key } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { isInForeground } from '../../system/liveness.ts';
import { isTerminal } from '../output.ts';

interface Listener {
	line(text: string): void;
	/** After any key has had its effect on the text. */
	key(key: Key): void;
	/** Fuel is about to be suspended. */
	leaving(): void;
}

/** A job in the background would be stopped for touching the terminal's input. */
export function hasKeyboard(): boolean {
	return isTerminal('stdin') && isInForeground();
}

/** A line editor that draws nothing. */
export class Keyboard {
	private readonly listener: Listener;
	private editor: Interface | undefined;
	private draft = '';

	constructor(listener: Listener) {
		this.listener = listener;
	}

	get isHeld(): boolean {
		return this.editor !== undefined;
	}

	get text(): string {
		return this.editor?.line ?? this.draft;
	}

	get cursor(): number {
		return this.editor?.cursor ?? 0;
	}

	/** Does nothing while it is held, or cannot be. */
	hold(): void {
		if (this.editor || !hasKeyboard() || process.stdin.readableEnded) return;
		// With a completer, Tab types nothing.
		const editor = createInterface({ input: process.stdin, terminal: true, completer: (line: string) => [[], line] });
		const pressed = (_: unknown, key: Key): void => this.listener.key(key);
		this.editor = editor;
		editor.write(this.draft);
		process.stdin.on('keypress', pressed);
		editor.on('line', (text) => this.listener.line(text));
		editor.on('error', () => undefined);
		// In raw mode these two are keys, which send no signal.
		editor.on('SIGINT', () => process.emit('SIGINT', 'SIGINT'));
		editor.on('SIGTSTP', () => {
			this.release();
			this.listener.leaving();
			process.kill(0, 'SIGTSTP');
		});
		editor.on('close', () => {
			process.stdin.off('keypress', pressed);
			[this.draft, this.editor] = [editor.line, undefined];
		});
	}

	release(): void {
		this.editor?.close();
	}
}

/** Reads what was typed and never read, half a line too. */
export async function drainKeyboard(): Promise<string> {
	if (!hasKeyboard()) return '';
	let typed = '';
	const take = (bytes: Buffer): void => void (typed += bytes.toString());
	process.stdin
		.on('error', () => undefined)
		.setRawMode(true)
		.on('data', take)
		.resume();
	await sleep(30);
	process.stdin.off('data', take).setRawMode(false).pause();
	return typed;
}
