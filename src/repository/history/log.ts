// Commits with their messages and the lines that they change.
import type { Git } from '../../system/git.ts';

export interface Commit {
	hash: string;
	/** When it was first written, in milliseconds. A rebase keeps this. */
	writtenAt: number;
	message: string;
	lines: ChangedLine[];
}

export interface ChangedLine {
	/** The diff's heading, which names the file. */
	file: string;
	/** With its `+` or `-`. For a change that has no lines, what the diff says in their place. */
	line: string;
}

export const patchOptions = ['--patch', '--unified=0', '--no-renames', '--full-index', '--no-color', '--no-ext-diff'];
/** A task's entry in the Progress Log, as a line that a diff adds or removes. */
export const logEntry = /^[+-][-*+] \d{4}-\d\d-\d\d ([\w.-]+):/;

/** Newest first. `paths` are pathspecs, and may be many. */
export async function readLog(git: Git, args: readonly string[], paths: readonly string[] = []): Promise<Commit[]> {
	const format = ['--no-show-signature', '--topo-order', '--format=%x00%H %at%n%B%x00'];
	const input = paths.length > 0 ? `--\n${paths.join('\n')}\n` : '';
	const output = await git.run(['log', ...format, ...args, '--stdin'], { input });
	return output.split(/\0(?=[0-9a-f]{40,64} \d+\n)/).flatMap((entry) => {
		const [head, hash = '', seconds, message = ''] = /^(\w+) (\d+)\n([^\0]*)\0/.exec(entry) ?? [];
		return head
			? { hash, writtenAt: Number(seconds) * 1000, message, lines: changedLines(entry.slice(head.length)) }
			: [];
	});
}

export function changedLines(patch: string): ChangedLine[] {
	return patch.split(/^(?=diff --git )/m).flatMap((part) => {
		const [file = '', ...lines] = part.split('\n');
		const start = lines.findIndex((line) => line.startsWith('@@'));
		const changed =
			start < 0
				? lines.flatMap((line) => /^(?:new|deleted) .*|(?<=^index \w+\.\.)\w+/.exec(line) ?? [])
				: lines.slice(start).filter((line) => /^[+-]/.test(line));
		return changed.map((line) => ({ file, line }));
	});
}

/** The hashes that `git revert` has undone, by commits of the list that stand themselves. */
export function revertedBy(newestFirst: readonly Commit[]): Set<string> {
	const reverted = new Set<string>();
	for (const { hash, message } of newestFirst) {
		if (reverted.has(hash)) continue;
		for (const [, undone = ''] of message.matchAll(/This reverts commit ([0-9a-f]{40,64})/g)) reverted.add(undone);
	}
	return reverted;
}

export const revertsOnly = ['--fixed-strings', '--grep=This reverts commit '];
