// Runs checks on the task's commit with some files changed, each time from a clean start.
import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../system/files.ts';
import { isGarbled, literalPath } from '../system/git.ts';
import type { CommandResult } from '../workspace/commands.ts';
import type { CheckWorkspace } from '../workspace/workspace.ts';
import type { Change } from './changes/changes.ts';
import { type Alteration, instrument } from './probes/instrument.ts';

export type LabWorkspace = Pick<CheckWorkspace, 'git' | 'prefix' | 'emit' | 'prepare' | 'enter' | 'rebuild' | 'run'>;

export interface Experiment {
	/** For the user, to follow "Testing the check". */
	purpose: string;
	/** In their order, as one may build what the next runs. */
	commands: readonly string[];
	/** These files are put back as they were before the task. */
	undo?: readonly Change[];
	texts?: ReadonlyMap<string, string>;
	probes?: readonly Alteration[];
	throws?: readonly Alteration[];
	/** Whether the commands that are left need not run. */
	isOver?: (runs: readonly Run[]) => boolean;
	/** After this long, a command is ended and has failed. */
	limitMs?: (command: string) => number | undefined;
}

export interface Run extends Pick<CommandResult, 'command' | 'passed' | 'output'> {
	/** The indexes of the probes that reported. */
	reported: ReadonlySet<number>;
	ms: number;
}

export type Lab = (experiment: Experiment) => Promise<Run[]>;

export const untilFailure = (runs: readonly Run[]): boolean => runs.some(({ passed }) => !passed);

export function openLab(
	workspace: LabWorkspace,
	{ base, tip }: { base: string; tip: string },
	signal: AbortSignal,
): Lab {
	const { git } = workspace;
	return async ({ purpose, commands, undo = [], texts = new Map(), probes = [], throws = [], isOver, limitMs }) => {
		await workspace.prepare(tip, signal);
		workspace.enter();
		// A new name each time, so that a stale build or a cached result reports nothing.
		const folder = join(git.cwd, `.fuel-probes-${randomBytes(4).toString('hex')}`);
		await putBack(workspace, base, undo);
		const files = [...texts, ...instrument(probes, folder), ...instrument(throws)];
		for (const [path, text] of files) writeFileSync(join(git.cwd, path), text);

		const runs: Run[] = [];
		let unbuilt: CommandResult | undefined;
		for (const command of commands) {
			workspace.emit({ type: 'activity', text: `Testing the check ${purpose}: ${command}` });
			if (probes.length > 0) mkdirSync(folder, { recursive: true });
			const started = performance.now();
			if (runs.length === 0 && files.length + undo.length > 0) unbuilt = await workspace.rebuild(signal);
			const { passed, output } = unbuilt ?? (await runWithin(workspace, command, limitMs?.(command), signal));
			runs.push({
				command,
				passed,
				output,
				reported: new Set(listFolder(folder).map(Number)),
				ms: performance.now() - started,
			});
			rmSync(folder, { recursive: true, force: true });
			if (isOver?.(runs)) break;
		}
		return runs;
	};
}

// New files go first, as one may stand where a folder was.
async function putBack({ git }: LabWorkspace, base: string, changes: readonly Change[]): Promise<void> {
	const added = changes.filter(({ status }) => status === 'added').map(({ path }) => join(git.cwd, path));
	for (const file of added) if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(file);
	const old = changes.filter(({ status, path }) => status !== 'added' && !isGarbled(path));
	const input = old.map(({ path }) => literalPath(path)).join('\0');
	if (input) await git.run(['restore', `--source=${base}`, '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
}

async function runWithin(
	workspace: LabWorkspace,
	command: string,
	limitMs: number | undefined,
	signal: AbortSignal,
): Promise<Pick<CommandResult, 'passed' | 'output'>> {
	const overdue = new AbortController();
	const timer = limitMs === undefined ? undefined : setTimeout(() => overdue.abort(), limitMs);
	try {
		return await workspace.run(command, AbortSignal.any([signal, overdue.signal]), { env: { CI: '1' } });
	} catch (error) {
		if (signal.aborted || !overdue.signal.aborted) throw error;
		return { passed: false, output: 'It did not end in time.' };
	} finally {
		clearTimeout(timer);
	}
}
