// A commit through the repository's own hooks, which see the branch that it will land on.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitProgram, hooksFrom } from '../../system/git.ts';
import { type CommandResult, runCommand, type Site } from '../../workspace/commands.ts';

export interface HookedCommit {
	branch: string;
	base: string;
	messageFile: string;
	isUnsigned?: boolean;
	signal: AbortSignal;
}

const signingFailure = /^fatal: failed to write commit object/m;

/** Commits the workspace's index on top of `base`. */
export async function commitThroughHooks(
	site: Site,
	{ branch, base, messageFile, isUnsigned, signal }: HookedCommit,
): Promise<CommandResult> {
	const hooks = hooksFrom(site.workspace.standOn(branch, base));
	const args = [...hooks, 'commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--file', messageFile];
	if (isUnsigned) args.push('--no-gpg-sign');
	return { ...(await runCommand(site, gitProgram(site.env), signal, { args })), command: 'git commit' };
}

/**
 * Whether no edit can mend a refusal. Such a one meets a commit without the work too, in the same words. It may still
 * be for the message or for a file that must change, so one that could be gets one try: `isRepeated` says it had that.
 */
export async function isBeyondEdits(
	site: Site,
	commit: HookedCommit,
	{ output }: CommandResult,
	isRepeated: boolean,
): Promise<boolean> {
	if (signingFailure.test(output)) return true;
	const { workspace } = site;
	await workspace.reset(commit.base);
	const bare = await commitThroughHooks(site, commit);
	const withoutFigures = (text: string): string => text.replace(/\d+/g, '');
	if (bare.passed || withoutFigures(bare.output) !== withoutFigures(output)) return false;
	if (isRepeated || /\bbranch/i.test(output)) return true;
	const words: string[] = output.match(/[\w-]+(?:[./][\w-]+)*/g) ?? [];
	if (words.includes(commit.branch)) return true;
	if (
		words.some(
			(word) => /^change(log|set)/i.test(word) || (word.includes('.') && existsSync(join(workspace.git.cwd, word))),
		)
	)
		return false;
	// It is not shown the message.
	const preCommit = join(workspace.standOn(commit.branch, commit.base), 'pre-commit');
	return Boolean((await runCommand(site, preCommit, commit.signal, { args: [], cwd: workspace.git.cwd })).exit_code);
}
