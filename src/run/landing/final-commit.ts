// The one commit that a task lands as. It is made in the workspace, through the repository's own hooks.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { decodeText } from '../../system/encoding.ts';
import { readIfPresent, realPath } from '../../system/files.ts';
import { gitProgram, literalPath, withoutGitPlace } from '../../system/git.ts';
import { runInTerminal } from '../../system/processes.ts';
import { isInside } from '../../project/project.ts';
import { commitMessage } from './message.ts';
import { formerDraft, landsApart, planForBranch, planPathOf, sharesPlans } from '../../repository/plan-file.ts';
import { type CommandResult, describeFailure, type Site } from '../../workspace/commands.ts';
import type { Target } from './branch.ts';
import { type Contents, enterInPlan } from './delivery.ts';
import { commitThroughHooks, type HookedCommit, isBeyondEdits } from './hooks.ts';
import { loopStateOf } from '../../tracker/runs/runs.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import type { Database } from '../../tracker/db/database.ts';
import type { Progress } from '../progress.ts';
import { latestOutput } from '../steps/contracts.ts';
import type { Worktree } from '../../workspace/worktree.ts';

interface PlanToCommit {
	/** From the top of the repository. */
	path: string;
	/** The epic, if it lands on a branch of its own that the user is not on. */
	apart: string | undefined;
}

export interface CommitOrder {
	db: Database;
	runId: string;
	task: Task;
	progress: Progress;
	contents: Contents;
	/** The plan file to tick in the commit, and what to enter there. */
	plan: (PlanToCommit & { entry: Contents }) | undefined;
	/** For a commit that `signInTerminal` will sign. */
	isUnsigned?: boolean;
	signal: AbortSignal;
}

export type FinalCommit =
	| { refusal: CommandResult; isBeyondEdits?: boolean }
	| { refusal?: undefined; commit: string; isChangedByHook: boolean };

export async function makeFinalCommit(site: Site, order: CommitOrder): Promise<FinalCommit> {
	const { db, runId, task, plan } = order;
	const hooked = hookedCommit(site, order);
	const made = await commitWith(site, order, hooked);
	const { refusal } = made;
	// With the plan in it, that may be all that the hook objects to.
	if (!refusal || plan) return made;
	const earlier = loopStateOf(db, task.id)?.journal.filter(({ run_id }) => run_id === runId) ?? [];
	const isRepeated = earlier.some(({ details }) => details.includes(describeFailure(refusal)));
	return { refusal, isBeyondEdits: await isBeyondEdits(site, hooked, refusal, isRepeated) };
}

/**
 * Work that is to wait in review, as one commit with its final message. It has no ticks, which would be in the way of
 * a later rebase. What a hook refuses or rewrites is left for the landing to deal with.
 */
export async function makeHeldCommit(site: Site, order: CommitOrder, runsHooks: boolean): Promise<string> {
	const hooked = hookedCommit(site, order);
	const made = runsHooks ? await commitWith(site, order, hooked) : undefined;
	if (made && !made.refusal && !made.isChangedByHook) return made.commit;
	const { base, tip } = order.progress.work;
	const plain = [
		'commit-tree',
		'--no-gpg-sign',
		'-p',
		base,
		'-F',
		hookedCommit(site, order).messageFile,
		`${tip}^{tree}`,
	];
	return site.workspace.repository.git.run(plain);
}

/** The same commit, signed. A run's processes have no terminal, so only this can ask for a passphrase. */
export async function signInTerminal({ workspace, env }: Site, commit: string): Promise<string | undefined> {
	const { git } = workspace.repository;
	const messageFile = join(workspace.slot, 'commit-message.txt');
	writeFileSync(messageFile, await git.run(['log', '-1', '--no-show-signature', '--format=%B', commit]));
	const args = ['commit-tree', '-S', '-p', `${commit}^`, '-F', messageFile, `${commit}^{tree}`];
	const options = { cwd: git.cwd, env: withoutGitPlace(env), stdio: ['inherit', 'pipe', 'inherit'] } as const;
	const { exitCode, stdout } = await runInTerminal(gitProgram(env), args, options);
	return exitCode === 0 ? stdout : undefined;
}

function hookedCommit(
	site: Site,
	{ db, runId, task, progress, contents, isUnsigned, signal }: CommitOrder,
): HookedCommit {
	const messageFile = join(db.project.runsDir, runId, 'commit-message.txt');
	const proposed = latestOutput(db, task.id, 'do')?.do_output?.commit_subject;
	const facts = { task, runId, criterion: progress.criterion, proposed, summary: contents.summary };
	writeFileSync(messageFile, commitMessage(facts, site.config.commit));
	return { branch: progress.target, base: progress.work.base, messageFile, isUnsigned, signal };
}

async function commitWith(site: Site, order: CommitOrder, hooked: HookedCommit): Promise<FinalCommit> {
	const { workspace } = site;
	const { db, task, progress, plan } = order;
	await workspace.reset(progress.work.tip);
	const { git } = workspace;
	workspace.enter();
	if (plan) {
		const file = join(git.cwd, plan.path);
		const present = decodeText(readIfPresent(file) ?? Buffer.alloc(0));
		mkdirSync(dirname(file), { recursive: true });
		writeFileSync(
			file,
			enterInPlan(db, plan.apart ? planForBranch(db, plan.apart, present) : present, task, plan.entry),
		);
		await git.run(['update-index', '--add', '--', plan.path]);
		const draft = plan.apart && formerDraft(workspace.repository, plan.path);
		if (draft) await git.run(['rm', '--quiet', '--ignore-unmatch', '--', literalPath(draft)]);
	}
	const tree = await git.run(['write-tree']);
	const result = await commitThroughHooks(site, hooked);
	if (!result.passed) return { refusal: result };
	const [commit = '', committedTree] = (await git.run(['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
	return { commit, isChangedByHook: committedTree !== tree };
}

/** The epic's plan, unless the user has changed it there. Only an epic's own branch gets one that is not committed yet. */
export async function planToCommit(
	db: Database,
	{ epic_id }: Task,
	{ git, repository }: Worktree,
	{ name, checkout }: Target,
): Promise<PlanToCommit | undefined> {
	if (epic_id === null) return undefined;
	const path = planPathOf(db, repository, epic_id);
	const apart = (await landsApart(db, repository, epic_id, name)) ? epic_id : undefined;
	const file = join(git.cwd, path);
	// Git follows no link to it.
	if (!isInside(git.cwd, file) || realPath(file) !== file) return undefined;
	if (!existsSync(file) && !(apart && (await sharesPlans(repository)))) return undefined;
	const status = ['--no-optional-locks', 'status', '--porcelain', '--', literalPath(path)];
	return checkout === undefined || (await git.at(checkout).run(status)) === '' ? { path, apart } : undefined;
}
