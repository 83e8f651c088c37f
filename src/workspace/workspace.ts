// What the rest of Fuel sees of a job and its two workspaces. job.ts opens them.
import type { Redact } from '../agents/keys.ts';
import type { Addition } from '../project/config/additions.ts';
import type { Config } from '../project/config/schema.ts';
import type { Repository } from '../repository/repository.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Git } from '../system/git.ts';
import type { CommandResult } from './commands.ts';

/** What Fuel itself found, for the user and for the next steps. */
export interface Finding {
	summary: string;
	details?: string[];
}

export type WorkspaceEvent =
	| { type: 'activity'; text: string }
	| { type: 'finding'; message: string }
	| { type: 'check_finished'; command: string; passed: boolean; result: string };

export interface JobRequest {
	repository: Repository;
	config: Config;
	env: NodeJS.ProcessEnv;
	onSpawn?: (pid: number) => void;
	emit?: (event: WorkspaceEvent) => void;
}

export type JobOptions = Required<JobRequest> & { redact: Redact };

/** A checkout with its dependencies. */
export interface Workspace {
	/** The project's folder in it. */
	readonly root: string;
	/** Fuel's own git there. Its `cwd` is the top of the checkout. */
	readonly git: Git;
	/** The project's folder from that top: empty, or ending in a slash. */
	readonly prefix: string;
	/** The user's, with its paths into the checkout pointed at the workspace. */
	readonly env: NodeJS.ProcessEnv;
	/** Where its commands start, also an agent's. */
	readonly sandbox: Sandbox;
	readonly emit: (event: WorkspaceEvent) => void;
	/** Makes it hold that commit, with dependencies and builds to match. Gives the command that failed, if one did. */
	prepare(commit: string, signal: AbortSignal): Promise<CommandResult | undefined>;
	/** Call before an agent or Fuel itself writes there, so that the next `prepare` undoes it. Gives `root`. */
	enter(): string;
	/** Runs a command line. Aborting ends it, and throws the signal's reason. A full disk throws too. */
	run(command: string, signal: AbortSignal, options?: { env?: NodeJS.ProcessEnv }): Promise<CommandResult>;
	/** Puts a link to it at that path, in place of the last one. */
	showAt(link?: string): void;
}

/** The do step's, where anything goes. Every commit that it gives is in the user's repository too. */
export interface DoWorkspace extends Workspace {
	/** Whether the commit of the last `prepare` has a Jupyter notebook. */
	readonly hasNotebooks: boolean;
	/** Checks out the files for the next `prepare`, while other work goes on. It runs no command. */
	preload(commit: string, signal: AbortSignal): void;
	/** Commits what was changed since `prepare`. Gives the same commit if that is nothing. */
	commitWork(message: string): Promise<{ commit: string; findings: Finding[] }>;
	/** Keeps those changes in that folder instead, as a patch or else as files. Gives their path if there are any. */
	setAside(folder: string): Promise<string | undefined>;
	/** Puts copies of those files where a step can read them and no commit takes them, in place of the last. Gives their paths. */
	lend(paths: readonly string[]): string[];
	/** For the user's own shell: its git is on that branch, with their hooks and their signature. */
	handOver(branch: string): Promise<void>;
	/** Brings the commit that the user left it on to that ref of their repository, and gives it. */
	takeBack(ref: string): Promise<string>;
}

export interface CommitOrder {
	/** The commit whose files it gets. */
	files: string;
	/** The first is the commit that `branch` is at. */
	parents: readonly [string, ...string[]];
	/** The branch that the hooks see. */
	branch: string;
	message: string;
}

export type HookedCommit =
	{ refusal: CommandResult } | { refusal?: undefined; commit: string; isChangedByHook: boolean };

export interface HookOrder {
	name: string;
	commit: string;
	/** The branch that the hook sees. */
	branch: string;
	args: readonly string[];
	input?: string;
	env?: NodeJS.ProcessEnv;
}

export interface Explanation {
	message: string;
	hint: string;
	/** What `hint` asks for. */
	additions: Addition[];
}

/** Where checks, the proof and commit hooks run. Of the do step's doing, only the commit gets here. */
export interface CheckWorkspace extends Workspace {
	/** After files were changed without a commit: runs the setup commands that build from them. */
	rebuild(signal: AbortSignal): Promise<CommandResult | undefined>;
	/** Undoes the changes to tracked files. Gives whether there were any. */
	restoreTracked(): Promise<boolean>;
	/** Runs only the hooks that can refuse or change a commit. The commit is unsigned, and in the user's repository. */
	commitThroughHooks(order: CommitOrder, signal: AbortSignal): Promise<HookedCommit>;
	/** Runs one of the user's hooks on a commit. Gives undefined if they have none of that name. */
	runHook(order: HookOrder, signal: AbortSignal): Promise<CommandResult | undefined>;
	/** The tree of `onto` with the change of `commit`, in the user's repository, and its files with conflict markers. */
	pick(onto: string, commit: string): Promise<{ tree: string; conflicts: string[] }>;
	/** Why a command of the project's fails on this commit, and what to do. */
	explainFailure(commit: string, failure: CommandResult, signal: AbortSignal): Promise<Explanation>;
}

/** Neither workspace is filled before its first `prepare`. */
export interface Job {
	readonly doing: DoWorkspace;
	readonly checking: CheckWorkspace;
	/** What a workspace holds beside the commit, as a phrase. */
	readonly contents: string;
	/** Ways back into the user's checkout that Fuel cannot cut. */
	readonly warnings: readonly string[];
	close(): Promise<void>;
}
