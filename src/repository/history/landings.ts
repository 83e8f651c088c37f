// Finds the commits of tasks that another clone landed. They are known by their epic's id and their key.
import { basename } from 'node:path';
import { type Git, literalPath } from '../../system/git.ts';
import type { Epic } from '../../tracker/work/epics.ts';
import { plansFolder, type Repository } from '../repository.ts';
import { landedLine, readLandedLines } from '../upkeep.ts';
import { type Commit, logEntry, patchOptions, readLog, revertedBy, revertsOnly } from './log.ts';

export interface Landing extends Omit<Commit, 'lines'> {
	/** False for a squash of several tasks. */
	isAlone: boolean;
	/** The task's id in the clone that landed it. */
	taskId: string | undefined;
}

const box = /^([+-])\s*(?:[-*+]|\d+[.)]) *\[([ xX])\][ *_`]*((?:T|AC)[\w.-]*\w)/;

/**
 * The latest commit of each `e-3fa9c1/T2`, or for a self-guided epic `e-3fa9c1/AC2`. A commit says so in its trailers,
 * or the plan's commit names it, or it is a squash that enters the task in the Progress Log along with its work.
 * It stops counting once it is reverted, or its box cleared.
 */
export async function findLandings(
	repository: Repository,
	epics: readonly Pick<Epic, 'id' | 'plan_file'>[],
	range: readonly string[],
): Promise<Map<string, Landing>> {
	const { git } = repository;
	const plans = plansFolder(repository);
	const [described, edits] = await Promise.all([
		readLog(git, [...revertsOnly, '--grep=Fuel-Epic: ', ...range]),
		// The first commit of a shallow clone only seems to add every line.
		readLog(git, [...patchOptions, '--min-parents=1', '--full-history', '--no-merges', ...range], [literalPath(plans)]),
	]);
	const epicOf = (file: string): string | undefined =>
		/e-[0-9a-f]{6}(?=\.md)/.exec(file)?.[0] ??
		epics.find(({ plan_file }) => file.endsWith(`/${basename(plan_file)}`))?.id;
	const entries = edits.map((commit) => ({ commit, ...progressIn(commit, epicOf) }));
	const logging = entries.filter(({ logged }) => logged.length > 0).map(({ commit }) => commit.hash);
	const withWork = ['rev-list', '--no-walk', ...logging, '--', '.', `:(exclude,literal)${plans}`];
	const hasWork = new Set(logging.length > 0 ? (await git.run(withWork)).split('\n') : []);

	const reverted = revertedBy(described);
	const claims = [
		...(await namedByPlan(git, edits, range)),
		...described.map((commit) => ({ commit, names: namesInTrailers(commit.message) })),
		...entries.map(({ commit, logged }) => ({ commit, names: hasWork.has(commit.hash) ? logged : [] })),
	].filter(({ commit }) => !reverted.has(commit.hash));
	const landings = new Map<string, Landing>();
	for (const { commit, names } of claims.sort((left, right) => right.commit.writtenAt - left.commit.writtenAt)) {
		for (const name of names.filter((other) => !landings.has(other))) {
			const clearing = entries.find(({ commit: { hash }, cleared }) => cleared.includes(name) && !reverted.has(hash));
			if (!clearing || (await git.isAncestor(clearing.commit.hash, commit.hash)))
				landings.set(name, {
					...commit,
					isAlone: names.length === 1,
					taskId: taskIdIn(commit, name, names.length === 1),
				});
		}
	}
	return landings;
}

/** The commits that the plan's commits name by their subjects. */
async function namedByPlan(
	git: Git,
	edits: readonly Commit[],
	range: readonly string[],
): Promise<{ commit: Commit; names: string[] }[]> {
	const named = edits.flatMap(({ hash, message }) =>
		readLandedLines(message)
			.reverse()
			.map((line) => ({ ...line, by: hash })),
	);
	const all = named.length > 0 ? await readLog(git, ['--no-merges', ...range]) : [];
	const taken = new Set<Commit>();
	// From the newest back, as two tasks may have one subject.
	return named.flatMap(({ name, subject, by }) => {
		const earlier = all.slice(all.findIndex(({ hash }) => hash === by) + 1);
		const commit = earlier.find((one) => !taken.has(one) && landedLine(name, subjectOf(one)) === `${name}: ${subject}`);
		return commit && taken.add(commit) ? { commit, names: [name] } : [];
	});
}

function taskIdIn(commit: Commit, name: string, isAlone: boolean): string | undefined {
	const trailers = commit.message.split(/\n\s*\n/).find((paragraph) => namesInTrailers(paragraph).includes(name));
	return /\bf-[0-9a-f]{6}\b/.exec(trailers ?? (isAlone ? subjectOf(commit) : ''))?.[0];
}

function subjectOf({ message }: Commit): string {
	return message.split('\n', 1)[0] ?? '';
}

// A squash keeps each commit's trailers, somewhere in its message and perhaps indented.
function namesInTrailers(message: string): string[] {
	return message.split(/\n\s*\n/).flatMap((paragraph) => {
		const trailer = (name: string): string | undefined =>
			new RegExp(`^\\s*Fuel-${name}: (\\S+)`, 'm').exec(paragraph)?.[1];
		const [epic, key] = [trailer('Epic'), trailer('Criterion') ?? trailer('Key')];
		return epic && key ? `${epic}/${key}` : [];
	});
}

/** A line that is both removed and added was only reformatted or moved. */
function progressIn(
	{ lines }: Commit,
	epicOf: (file: string) => string | undefined,
): { logged: string[]; cleared: string[] } {
	const entries = new Map<string, number>();
	const boxes = new Set<string>();
	for (const { file, line } of lines) {
		const [, entered] = logEntry.exec(line) ?? [];
		const [, sign, mark, key] = box.exec(line) ?? [];
		const name = `${(entered ?? key) && epicOf(file)}/${entered ?? key}`;
		if (entered) entries.set(name, (entries.get(name) ?? 0) + (line.startsWith('+') ? 1 : -1));
		else if (key) boxes.add(`${sign}${mark === ' ' ? 'o' : 'x'}${name}`);
	}
	return {
		logged: [...entries].flatMap(([name, gain]) => (gain > 0 ? name : [])),
		cleared: [...boxes].flatMap((entry) =>
			entry.startsWith('-x') && boxes.has(`+o${entry.slice(2)}`) ? entry.slice(2) : [],
		),
	};
}
