import { prompt } from '../project/prompts.ts';
import { findProgram, runProcess } from '../system/processes.ts';
import type { Conversation } from './conversation.ts';
import { clip } from './draft/excerpts.ts';

const maxCharacters = 30_000;

/** Runs a command that the user typed, shows its output, and keeps that for the planner's next message. */
export async function runUserCommand(conversation: Conversation, command: string, signal: AbortSignal): Promise<void> {
	const { cwd, env, dialogue, document, notes } = conversation;
	const shell = findProgram(env.SHELL ?? '', env);
	let output = '';
	const onOutput = (text: string): void => void (output = clip(output + text, maxCharacters));
	dialogue.emit({ type: 'working', label: 'Running your command' });
	const options = { cwd, env, signal, onOutput, shell: !shell };
	const exit = await runProcess(shell ?? command, shell ? ['-c', command] : [], options);
	const cause = exit.startError ?? exit.signal ?? `exit code ${exit.exitCode}`;
	const ending = signal.aborted ? 'was stopped' : `ended with ${cause}`;
	notes.push(prompt('planner-notes#command', { command, ending, output: output.trimEnd() }));
	dialogue.emit({ type: 'output', text: output });
	dialogue.notice(`It ${ending}. The planner gets its output with your next message.`);
	document.refresh();
}
