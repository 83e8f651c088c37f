// `fuel consume --detach` starts itself again in a session of its own, and stays until the work has begun.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ensureSharedDir, projectPath } from '../project/project.ts';
import { openRepository } from '../repository/repository.ts';
import type { RunEvent } from '../run/events/events.ts';
import { note, print, printJson, write } from '../terminal/output.ts';
import { isAtWork, listBatches } from '../tracker/runs/batches.ts';
import type { Invocation } from './cli/command.ts';
import { requireConsent } from './setup/consent.ts';

/** Gives the exit code. What keeps the work from beginning, such as a failing check, meets a user who is still there. */
export async function detach({ tracker, project, json }: Invocation): Promise<number> {
	await openRepository(project, process.env);
	await requireConsent(project, { json });
	ensureSharedDir(project);
	mkdirSync(project.runsDir, { recursive: true });
	const path = join(project.runsDir, 'detached.log');
	if (!tracker.use(listBatches).some(isAtWork)) rmSync(path, { force: true });
	const output = openSync(path, 'a', 0o600);
	const start = fstatSync(output).size;
	const args = [...process.execArgv, ...process.argv.slice(1).filter((word) => word !== '--detach')];
	const child = spawn(process.execPath, args, { detached: true, stdio: ['ignore', output, output, 'ipc'] });
	closeSync(output);
	if (!json) note('Waiting for the work to begin. Ctrl+C ends the wait, and not the work.');
	const code = await Promise.race([
		once(child, 'message').then(() => undefined),
		once(child, 'exit').then(() => child.exitCode ?? 1),
	]);
	if (code !== undefined || !json)
		write(code === 0 ? 'stdout' : 'stderr', readFileSync(path).subarray(start).toString());
	if (code !== undefined) return code;
	if (child.connected) child.disconnect();
	child.unref();
	const log = projectPath(project, path);
	if (json) printJson({ type: 'detached', pid: child.pid, log });
	else {
		print(`Running in the background as process ${child.pid}. Its output goes to ${log}.`);
		note('Follow it with `fuel status` or `fuel watch`, and end it with `fuel stop`.');
	}
	return 0;
}

/** In the detached process: lets the command that started it return. */
export function reportBeginning(event: RunEvent): void {
	const hasBegun =
		event.type === 'step_started' || event.type === 'landing' || (event.type === 'idle' && event.watching);
	// With a callback, it is no error that the other has gone.
	if (hasBegun && process.connected) process.send?.('begun', () => undefined);
}
