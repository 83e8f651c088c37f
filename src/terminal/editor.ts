import splitWords from 'string-argv';
import { FuelError } from '../system/errors.ts';
import { findProgram, runInTerminal } from '../system/processes.ts';
import { isTerminal } from './output.ts';

/** Opens a file in `$VISUAL` or `$EDITOR`, and waits for it to close. */
export async function openInEditor(path: string): Promise<void> {
	const command = process.env.VISUAL || process.env.EDITOR || 'vi';
	// A path with spaces, or a program with arguments such as `code --wait`.
	const words = findProgram(command, process.env) ? [command] : splitWords(command);
	const program = findProgram(words[0] ?? '', process.env);
	if (!program)
		throw new FuelError('no_editor', `The editor "${command}" was not found.`, {
			hint: 'Set VISUAL or EDITOR, or edit the plan file in any editor, and Fuel will pick up the change.',
		});
	const { exitCode, signal } = await runInTerminal(program, [...words.slice(1), path], {
		cwd: '.',
		env: process.env,
		// Piped input and output belong to the conversation.
		stdio: [isTerminal('stdin') ? 'inherit' : 'ignore', isTerminal() ? 'inherit' : 2, 'inherit'],
	});
	if (exitCode !== 0)
		throw new FuelError('editor_failed', `The editor ended with ${signal ?? `exit code ${exitCode}`}.`, {
			hint: 'Whatever it saved is kept.',
		});
}
