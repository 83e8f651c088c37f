// The judges are what the user approved the task against: the existing tests, and what decides how they are built and
// run. The checks have to pass with those that the task does not name as they were, whatever the edit was.
import { basename } from 'node:path';
import { type Change, wordsOf } from '../changes/changes.ts';
import { isNamed } from '../changes/file-kinds.ts';
import { type Experiment, type Lab, type Run, untilFailure } from '../lab.ts';
import type { Subject } from '../subject.ts';
import { isKeptIn } from '../syntax/tokens.ts';
import { restoreBuildFile } from './build-files.ts';
import { testsOf } from './changed-tests.ts';
import { withTestsOf } from './inline-tests.ts';

/** The checks pass only with changes to these files, which the task does not name. */
export interface Overruled {
	paths: string[];
	command: string;
	output: string;
}

interface Judge {
	change: Change;
	/** Set where only a part of the file is put back. */
	text?: string;
}

export async function askOldJudges(
	lab: Lab,
	subject: Subject,
	files: readonly string[],
): Promise<Overruled | undefined> {
	const { changes, checks, own } = subject;
	const judges = changes.filter(({ path }) => !isNamed(path, files)).flatMap((change) => judgeOf(change, changes));
	if (judges.length === 0) return undefined;
	const failureOf = async (experiment: Experiment): Promise<Run | undefined> =>
		(await lab(experiment)).find(({ passed }) => !passed);
	const asTheyWere = experimentOn(judges, checks);
	if (!(await failureOf(asTheyWere))) return undefined;

	// New tests may need a helper that an old file gained, and a check may pick one by name. So they go too, for a second
	// hearing, which also keeps a flaky failure from holding the work.
	const gains = changes.filter((change) => change.kind === 'test' && onlyGains(change));
	const mayNeedThem = judges.every(
		({ change, text }) => onlyGains(change) || (change.kind === 'code' && text !== undefined),
	);
	const commands = checks.filter(
		(command) => !own.includes(command) || !changes.some((change) => picksNewTest(command, change)),
	);
	const others = gains
		.filter((change) => !judges.some((judge) => judge.change === change))
		.map((change) => ({ change }));
	const failure = await failureOf(mayNeedThem ? experimentOn([...judges, ...others], commands) : asTheyWere);
	return (
		failure && { paths: judges.map(({ change }) => change.path), command: failure.command, output: failure.output }
	);
}

function judgeOf(change: Change, changes: readonly Change[]): Judge[] {
	const { kind, status, syntax } = change;
	if (kind === 'runner') return [{ change }];
	if (status === 'added' || kind === 'data' || kind === 'dependencies') return [];
	if (kind === 'test' || kind === 'settings' || (status === 'deleted' && kind !== 'code')) return [{ change }];
	if (status === 'deleted') return [];
	const text = kind === 'code' ? withTestsOf(syntax?.before, syntax?.after) : restoreBuildFile(change, changes).text;
	return text === undefined ? [] : [{ change, text }];
}

function experimentOn(judges: readonly Judge[], commands: readonly string[]): Experiment {
	return {
		purpose: 'with the tests as they were',
		commands,
		undo: judges.filter(({ text }) => text === undefined).map(({ change }) => change),
		texts: new Map(judges.flatMap(({ change, text }) => (text === undefined ? [] : [[change.path, text] as const]))),
		isOver: untilFailure,
	};
}

function onlyGains({ status, before, after }: Change): boolean {
	return status === 'added' || (before !== '' && isKeptIn(wordsOf(before), wordsOf(after)));
}

/** Such a command cannot pass without the new test, and says nothing of the old ones. */
function picksNewTest(command: string, change: Change): boolean {
	if (change.kind === 'test' && change.status === 'added') return command.includes(basename(change.path));
	const old = new Set(testsOf(change, 'before').map(({ name }) => name));
	const names = testsOf(change, 'after').flatMap(({ name }) => (old.has(name) ? [] : name));
	const words = command.match(/\w{3,}/g)?.slice(1) ?? [];
	return words.some(
		(word) => !change.before.includes(word) && !change.path.includes(word) && names.some((name) => name.includes(word)),
	);
}
