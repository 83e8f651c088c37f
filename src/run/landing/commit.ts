// The one commit that work lands as. The hooks run in the workspace, and it is signed outside.
import type { Config } from '../../project/config/schema.ts';
import { findLeaks, type Secret } from '../../sandbox/leaks.ts';
import { type Git, gitCause, gitProgram, withoutGitPlace } from '../../system/git.ts';
import { runInTerminal } from '../../system/processes.ts';
import { describeFailure } from '../../workspace/commands.ts';
import type { CheckWorkspace } from '../../workspace/workspace.ts';
import type { Result } from '../core/apply.ts';
import { latestOutput } from '../core/contracts.ts';
import { summaryOf } from '../core/delivery.ts';
import type { Facts } from '../core/facts.ts';
import { afterRefusal, heldForReview, reasonToHold } from '../core/next.ts';
import type { Progress } from '../core/progress.ts';
import { commitMessage } from './message.ts';

export interface Signer {
	/** In the user's checkout. */
	git: Git;
	env: NodeJS.ProcessEnv;
	/** Clears the terminal for git, which may ask for the passphrase of a signing key. */
	lendTerminal?: <T>(work: () => Promise<T>) => Promise<T>;
}

interface Means {
	workspace: CheckWorkspace;
	signer: Signer;
	secrets: readonly Secret[];
	runId: string;
	style: Config['commit'];
	signal: AbortSignal;
}

export async function commitTask(progress: Progress, facts: Facts, means: Means): Promise<Result> {
	const { workspace, signer, secrets, runId, style, signal } = means;
	const { work, criterion, target } = progress;
	const proposed = latestOutput(facts, 'do')?.do_output?.commit_subject;
	const message = commitMessage({ task: facts.task, runId, criterion, proposed, summary: summaryOf(facts) }, style);
	const parents = [work.base, ...(facts.merges === null ? [] : [facts.merges])] as const;
	const made = await workspace.commitThroughHooks({ files: work.tip, parents, branch: target, message }, signal);
	const leaks = await findLeaks(signer.git, parents, made.refusal ? work.tip : made.commit, secrets);
	if (made.refusal)
		return afterRefusal({ ...progress, leaks }, facts, `${work.tip} ${proposed}`, describeFailure(made.refusal));
	const { commit, problem } = await signIfWanted(signer, made.commit);
	// Work that is held anyway is signed when it lands.
	const ending =
		problem && !reasonToHold({ ...progress, leaks }, facts) ? heldForReview(progress, facts, problem) : undefined;
	return { type: 'committed', commit, isChangedByHook: made.isChangedByHook, leaks, ending };
}

/** Gives the same commit unless `commit.gpgSign` is set, and with a `problem`. */
export async function signIfWanted(
	{ git, env, lendTerminal }: Signer,
	commit: string,
): Promise<{ commit: string; problem?: string }> {
	if ((await git.attempt(['config', '--bool', 'commit.gpgSign'])).stdout !== 'true') return { commit };
	const [parents = '', message = ''] = (
		await git.run(['log', '-1', '--no-show-signature', '--format=%P%x00%B', commit])
	).split('\0');
	const args = [
		'commit-tree',
		'-S',
		...parents.split(' ').flatMap((parent) => ['-p', parent]),
		'-m',
		message,
		`${commit}^{tree}`,
	];
	if (!lendTerminal) {
		const { ok, stdout, stderr } = await git.attempt(args);
		return ok ? { commit: stdout } : { commit, problem: `Git could not sign the commit: ${gitCause(stderr)}` };
	}
	// A run's processes have no terminal, so only this one can ask for a passphrase.
	const place = { cwd: git.cwd, env: withoutGitPlace(env) };
	const { exitCode, stdout } = await lendTerminal(() =>
		runInTerminal(gitProgram(env), args, { ...place, stdio: ['inherit', 'pipe', 'inherit'] }),
	);
	return exitCode === 0 && stdout ? { commit: stdout } : { commit, problem: 'Git could not sign the commit.' };
}
