// `fuel-install`: the command by which a task asks Fuel, outside the sandbox, to install with the registries' tokens.
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openShell } from '../../sandbox/shell.ts';
import { packagePath } from '../../system/package.ts';

export interface Installer {
	/** The folder for PATH. */
	folder: string;
	/** What the sandbox must show for it. */
	readable: string[];
	socket: string;
	close(): void;
}

/** It takes no arguments, so a task has no say in what runs. */
export async function offerInstaller(
	install: (signal: AbortSignal) => Promise<{ passed: boolean; text: string }>,
): Promise<Installer> {
	const shell = await openShell(async ({ signal, onOutput }) => {
		const { passed, text } = await install(signal);
		onOutput(`${text}\n`, 'stdout');
		return { exitCode: passed ? 0 : 1, signal: undefined, startError: undefined };
	});
	const folder = join(dirname(shell.address), 'commands');
	mkdirSync(folder);
	symlinkSync(shell.prefix, join(folder, 'fuel-install'));
	const readable = [dirname(shell.address), packagePath('dist', 'bin', 'sandbox-client.cjs')];
	return { folder, readable, socket: shell.address, close: () => shell.close() };
}
