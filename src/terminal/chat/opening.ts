// The first thing that `fuel plan` does, before the chat is loaded. It must stay free of heavy imports.
import { isTerminal, write } from '../output.ts';
import { bold } from '../style.ts';

export const openingQuestion = 'What would you like to build?';

/** Whether the full chat can run. Else a conversation goes line by line. */
export function canChat(json: boolean): boolean {
	return !json && isTerminal('stdin') && isTerminal() && process.env.TERM !== 'dumb';
}

/** Asks the question, and keeps what is typed or pasted for the chat, which draws over these lines. */
export function askAtOnce(): void {
	process.stdin.setRawMode(true);
	const moveBack = `\x1b[${Math.ceil(openingQuestion.length / (process.stdout.columns || 80)) + 1}A`;
	write('stdout', `\x1b[?2004h${bold('Fuel')}\n${bold(openingQuestion)}\n${moveBack}`);
	process.once('exit', () => write('stdout', '\x1b[?2004l'));
}

/** For when the chat could not be opened after all. */
export function withdrawQuestion(): void {
	write('stdout', '\r\x1b[J');
}
