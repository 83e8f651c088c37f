// Rewrites a branch that has just merged its base as one line of commits on that base. Its files stay exactly as they are.
import { FuelError } from '../system/errors.ts';
import { gitCause } from '../system/git.ts';
import { log } from './epic-diff.ts';
import { mergeCommits } from './merge.ts';
import type { Repository } from './repository.ts';

export interface Rebase {
	tip: string;
	onto: string;
	/** Commits whose work `onto` has under other hashes. */
	absorbed: readonly string[];
	/** For a last commit with what it took to resolve the conflicts, if the others lack any of it. */
	message: string;
}

/** Gives the new tip, and each old commit with its new one. Moves no branch. */
export async function rebaseCommits(
	repository: Repository,
	{ tip, onto, absorbed, message }: Rebase,
): Promise<{ tip: string; replaced: Map<string, string> }> {
	const { git } = repository;
	const signs = (await git.attempt(['config', '--bool', 'commit.gpgSign'])).stdout === 'true';
	const write = async (tree: string, parent: string, text: string, author?: string): Promise<string> => {
		const by = /^(.*) <(.*)> (\d+ \S+)$/.exec(author ?? '');
		const env = by ? { GIT_AUTHOR_NAME: by[1], GIT_AUTHOR_EMAIL: by[2], GIT_AUTHOR_DATE: `@${by[3]}` } : {};
		const made = await git.attempt(['commit-tree', signs ? '-S' : '--no-gpg-sign', '-p', parent, tree], {
			input: text,
			env,
		});
		if (made.ok) return made.stdout;
		throw new FuelError('git', `The base is merged in, but the rebase failed: ${gitCause(made.stderr)}`, {
			hint: 'Fix the cause, and run the command again.',
		});
	};
	const replaced = new Map<string, string>();
	let head = onto;
	for (const { commit, parents } of await log(git, [
		'--reverse',
		'--topo-order',
		'--no-merges',
		tip,
		'--not',
		onto,
		...absorbed,
	])) {
		const { tree } = await mergeCommits(repository, {
			ours: head,
			theirs: commit,
			base: parents[0],
			prefersTheirs: true,
		});
		const shown = await git.run([
			'log',
			'-1',
			'--no-show-signature',
			'--date=raw',
			'--format=%an <%ae> %ad%n%B',
			commit,
			'--',
		]);
		const [author, ...lines] = shown.split('\n');
		// A revert has to name the commit that it now follows.
		const text = lines.join('\n').replace(/\b[0-9a-f]{40,64}\b/g, (hash) => replaced.get(hash) ?? hash);
		head = await write(tree, head, text, author);
		replaced.set(commit, head);
	}
	const [wanted = '', reached] = (await git.run(['rev-parse', `${tip}^{tree}`, `${head}^{tree}`])).split('\n');
	return { tip: wanted === reached ? head : await write(wanted, head, message), replaced };
}
