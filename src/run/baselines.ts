// Which of the project's checks fail before any work. A baseline belongs to one commit.
import { LackingSettings } from '../project/config/additions.ts';
import { prompt } from '../project/prompts.ts';
import { runCheck } from '../proof/checks.ts';
import { FuelError } from '../system/errors.ts';
import { shortHash } from '../system/git.ts';
import { type CommandResult, describeFailure } from '../workspace/commands.ts';
import type { CheckWorkspace, Finding } from '../workspace/workspace.ts';

export class Baselines {
	private readonly commands: readonly string[];
	private readonly mayFail: boolean;
	private readonly known = new Map<string, Promise<CommandResult[]>>();
	/** The branches whose checks fail, each with the commit at which they do. */
	readonly broken = new Map<string, { commit: string; error: FuelError }>();
	/** Until one has, a failure may be the set-up's fault, which no commit mends. */
	hasPassed = false;

	constructor(commands: readonly string[], mayFail: boolean) {
		this.commands = commands;
		this.mayFail = mayFail;
	}

	/** For a commit that Fuel has checked and landed. */
	notePassing(commit: string): void {
		this.known.set(commit, Promise.resolve([]));
	}

	forget(commit: string): void {
		this.known.delete(commit);
	}

	/** Throws `base_fails` unless they may fail. */
	failuresOn(workspace: CheckWorkspace, branch: string, commit: string, signal: AbortSignal): Promise<CommandResult[]> {
		const failures = this.known.get(commit) ?? this.check(workspace, branch, commit, signal);
		this.known.set(commit, failures);
		return failures.catch((error: unknown) => {
			if (error instanceof FuelError && error.code === 'base_fails') this.broken.set(branch, { commit, error });
			else this.known.delete(commit);
			throw error;
		});
	}

	private async check(
		workspace: CheckWorkspace,
		branch: string,
		commit: string,
		signal: AbortSignal,
	): Promise<CommandResult[]> {
		const place = `${branch} (${shortHash(commit)})`;
		const unbuilt = await workspace.prepare(commit, signal);
		if (unbuilt) {
			const cause = await workspace.explainFailure(commit, unbuilt, signal);
			const message = `The workspace could not be set up on ${place}.\n${describeFailure(unbuilt)}\n${cause.message}`;
			throw new LackingSettings('setup_failed', message, cause);
		}
		const failures: CommandResult[] = [];
		for (const command of this.commands) {
			workspace.emit({ type: 'activity', text: `Checking the base: ${command}` });
			const result = await runCheck(workspace, command, signal);
			if (result.passed) continue;
			failures.push(result);
			if (this.mayFail) continue;
			const cause = await workspace.explainFailure(commit, result, signal);
			const message = `The project's checks already fail on ${place} in Fuel's workspace, without any task's work.\n${describeFailure(result)}\n${cause.message}`;
			throw new LackingSettings('base_fails', message, {
				...cause,
				hint: `${cause.hint}\nOr go on with --skip-baseline.`,
			});
		}
		this.hasPassed = true;
		return failures;
	}
}

export function knownFailure(failure: CommandResult, branch: string): Finding {
	return {
		summary: `\`${failure.command}\` already fails on ${branch}.`,
		details: [describeFailure(failure), prompt('run/notices#known-failure')],
	};
}
