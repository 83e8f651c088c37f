// Fuel's commits that are no task's: the plan's, and those of `fuel sync` and `fuel undo`.
import type { Git } from '../system/git.ts';

/** Makes the commit through the hooks, runs the checks on it, and moves the branch. By default the checks are the project's. */
export type LandCommit = (order: {
	branch: string;
	tree: string;
	parents: string[];
	message: string;
	checks?: string[];
}) => Promise<{ commit: string } | { refusal: string; by: 'hook' | 'check' | 'branch' }>;

interface Message {
	subject: string;
	/** For a project that writes Conventional Commits. */
	type: string;
	body: string[];
	/** For the trailer. */
	epicId: string | null;
}

/** A hook may want a ticket or a scope at the subject's start. If it refuses, that of the last commit is tried. */
export async function landAs(
	git: Git,
	land: LandCommit,
	order: Omit<Parameters<LandCommit>[0], 'message'>,
	message: Message,
): ReturnType<LandCommit> {
	const [tip = ''] = order.parents;
	const landed = await land({ ...order, message: await upkeepMessage(git, tip, message) });
	return 'refusal' in landed && landed.by === 'hook'
		? land({ ...order, message: await upkeepMessage(git, tip, message, true) })
		: landed;
}

export async function upkeepMessage(
	git: Git,
	tip: string,
	{ subject, type, body, epicId }: Message,
	isBorrowed = false,
): Promise<string> {
	const last = await git.run(['log', '-1', '--no-merges', '--no-show-signature', '--format=%s', tip, '--']);
	const [conventional] = /^[a-z]+(\([^)]*\))?(?=!?: )/.exec(last) ?? [];
	const lower = subject.charAt(0).toLowerCase() + subject.slice(1);
	const own = conventional ? `${isBorrowed ? conventional : type}: ${lower}` : subject;
	const lead = isBorrowed && !conventional ? (/^\S+ /.exec(last)?.[0] ?? '') : '';
	return `${[lead + own, ...body, epicId && `Fuel-Epic: ${epicId}`].filter(Boolean).join('\n\n')}\n`;
}

// Short enough for a linter of commit messages.
const subjectStart = 50;

/** Names a task's commit by the start of its subject, which a rebase keeps. */
export function landedLine(name: string, subject: string): string {
	return `${name}: ${Array.from(subject.replace(/ \(f-[0-9a-f]{6}\)$/, ''))
		.slice(0, subjectStart)
		.join('')
		.trim()}`;
}

export function readLandedLines(message: string): { name: string; subject: string }[] {
	return [...message.matchAll(/^\s*(e-[0-9a-f]{6}\/[\w.-]+): (.+)$/gm)].map(([, name = '', subject = '']) => ({
		name,
		subject,
	}));
}

export function branchLine(epicId: string, name: string, base: string | null): string {
	return `${epicId} lands on ${name}${base ? `\nand is based on ${base}` : ''}.`;
}

export function readBranchLine(epicId: string, message: string): { name: string; base: string } | undefined {
	const [, name, base = ''] =
		new RegExp(`^${epicId} lands on (\\S+?)(?:\\nand is based on (\\S+))?\\.$`, 'm').exec(message) ?? [];
	return name ? { name, base } : undefined;
}
