import type { SlashCommand } from '../../session/slash-commands.ts';

export function helpText(commands: readonly SlashCommand[]): string {
	return [
		...commands.map(({ name, argument = '', help }) => `${`/${name} ${argument}`.padEnd(17)}${help}`),
		'',
		'@path attaches a file, and the path of an image attaches the image.',
		'!command, typed in the chat, runs it in your shell and gives the planner its output.',
		'Shift+Enter, Ctrl+J or \\ Enter starts a new line. Up recalls a message. Esc stops a reply.',
		'Ctrl+C quits. If there is no epic yet, it also discards what the planner wrote.',
	].join('\n');
}
