import { createInterface } from 'node:readline/promises';
import { FuelError } from '../system/errors.ts';
import { isTerminal } from './output.ts';

/** Throws unless the user gave `--yes` or says yes. With `--json`, or with no terminal, there is nobody to ask. */
export async function requireYes(question: string, { yes, json }: { yes: boolean; json: boolean }): Promise<void> {
	if (yes) return;
	if (json || !isTerminal('stdin'))
		throw new FuelError('needs_yes', 'This needs confirmation, and Fuel cannot ask for it here.', {
			hint: 'Run it in a terminal, or pass --yes.',
		});
	if (!(await askYes(question))) throw new FuelError('declined', 'Nothing was changed.');
}

export async function askYes(question: string): Promise<boolean> {
	const lines = createInterface({ input: process.stdin, output: process.stderr });
	const closed = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
	// Ctrl+C and Ctrl+D close it, which newer versions of Node report by rejecting.
	const answer = await Promise.race([lines.question(`${question} (y/N) `).catch(() => ''), closed]);
	lines.close();
	return /^\s*y(es)?\s*$/i.test(answer.normalize('NFKC'));
}
