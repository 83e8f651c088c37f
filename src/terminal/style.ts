import { isTerminal } from './output.ts';

export type Paint = (text: string) => string;

let isEnabled: boolean | undefined;

function hasColour(): boolean {
	const { FORCE_COLOR, NO_COLOR, TERM } = process.env;
	isEnabled ??=
		FORCE_COLOR === undefined ? !NO_COLOR && TERM !== 'dumb' && isTerminal() : !['0', 'false'].includes(FORCE_COLOR);
	return isEnabled;
}

function paint(open: number, close: number): Paint {
	return (text) => (hasColour() && text !== '' ? `\x1b[${open}m${text}\x1b[${close}m` : text);
}

export const bold = paint(1, 22);
export const dim = paint(2, 22);
export const italic = paint(3, 23);
export const underline = paint(4, 24);
export const red = paint(31, 39);
export const green = paint(32, 39);
export const yellow = paint(33, 39);
export const cyan = paint(36, 39);
