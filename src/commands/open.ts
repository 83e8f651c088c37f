import { constants } from 'node:os';
import { loadConfig } from '../project/config/load.ts';
import { log } from '../repository/epic-diff.ts';
import { inRepository, type Repository } from '../repository/repository.ts';
import { addCommits, findPlace, type Place, type Visit, visit } from '../ship/visit.ts';
import { shortHash } from '../system/git.ts';
import { runInTerminal } from '../system/processes.ts';
import { count } from '../system/words.ts';
import { askYes } from '../terminal/confirm.ts';
import { commitLine } from '../terminal/epic.ts';
import { endByHangUp, isTerminal, note, printJson } from '../terminal/output.ts';
import { dim, yellow } from '../terminal/style.ts';
import { clean, cleanLine } from '../terminal/text.ts';
import type { Database } from '../tracker/db/database.ts';
import { findWork } from '../tracker/work/ids.ts';
import { describeFailure } from '../workspace/commands.ts';
import type { Workspace, WorkspaceEvent } from '../workspace/workspace.ts';
import { command } from './cli/command.ts';
import { noSandbox } from './options.ts';
import { requireConsent } from './setup/consent.ts';

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export const open = command({
	name: 'open',
	summary: 'Open a shell, or run a command, in a workspace with the work of an epic or a task',
	details:
		'The workspace has your dependencies, `setup` and linked files. The shell is yours, outside the sandbox. What you commit there is offered back to the branch.',
	args: { id: { complete: 'work' }, command: { optional: true, multiple: true } },
	options: { yes: { short: 'y', help: 'Add your commits to the branch without asking' }, ...noSandbox },
	examples: ['fuel open f-81c2d0', 'fuel open e-3fa9c1 -- npm run dev'],
	writes: true,
	async run({ args, options, tracker, project, json }) {
		const { env } = process;
		return inRepository(tracker, env, async (db, repository) => {
			const place = await findPlace(db, repository, findWork(db, args.id));
			await requireConsent(project, { json });
			const config = loadConfig(project, env);
			const [preparing, staying] = [new AbortController(), new AbortController()];
			let current = preparing;
			let signalCode: number | undefined;
			let code = 0;
			const onSignal = (name: (typeof signals)[number]): void => {
				// Ctrl+C is meant for the command.
				if (name === 'SIGINT' && current === staying) return;
				signalCode ??= 128 + constants.signals[name];
				current.abort();
			};
			for (const name of signals) process.on(name, onSignal);
			if (isTerminal()) endByHangUp();
			const emit = (event: WorkspaceEvent): void =>
				note(!json && event.type === 'activity' ? dim(cleanLine(event.text)) : []);
			const left = await visit(
				db,
				{ repository, config, env, emit, signal: preparing.signal },
				place,
				async (workspace, failure) => {
					preparing.signal.throwIfAborted();
					current = staying;
					if (failure) note(yellow(clean(describeFailure(failure))));
					if (!json)
						note(`${cleanLine(place.branch)} (${shortHash(place.commit)}) is open in ${cleanLine(workspace.root)}`);
					if (!json && args.command.length === 0) note('Type `exit` when you are done.');
					code = await runThere(workspace, args.command, json, staying.signal);
				},
			).catch((error: unknown) => (preparing.signal.aborted ? undefined : Promise.reject(error)));
			for (const name of signals) process.off(name, onSignal);
			const mayAsk = !json && signalCode === undefined && isTerminal('stdin');
			if (left) await settle(db, repository, place, left, { json, yes: options.yes, mayAsk });
			return signalCode ?? code;
		});
	},
});

/** One word is a command line, and several are a program with its arguments. Gives the exit code. */
async function runThere({ root, env }: Workspace, words: string[], json: boolean, stop: AbortSignal): Promise<number> {
	const line = words.length === 1 ? words : ['exec "$@"', 'fuel', ...words];
	const [program, args] = words.length === 0 ? [env.SHELL || '/bin/sh', []] : ['/bin/sh', ['-c', ...line]];
	const { exitCode, signal } = await runInTerminal(program, args, {
		cwd: root,
		env: { ...env, PWD: root },
		stdio: json ? ['inherit', 2, 'inherit'] : 'inherit',
		signal: stop,
	});
	if (exitCode === undefined && !signal) note(`${cleanLine(program)} could not be started.`);
	return exitCode ?? (signal ? 128 + Number(Reflect.get(constants.signals, signal)) : 127);
}

async function settle(
	db: Database,
	repository: Repository,
	place: Place,
	{ made, edits }: Visit,
	{ json, yes, mayAsk }: { json: boolean; yes: boolean; mayAsk: boolean },
): Promise<void> {
	const say = (lines: string | string[]): void => note(json ? [] : lines);
	const branch = cleanLine(place.branch);
	const commits = made ? await log(repository.git, ['--reverse', `${place.commit}..${made.commit}`]) : [];
	if (edits) say(`The edits that you did not commit are kept in ${cleanLine(edits)}`);
	let kept = made?.branch ?? null;
	if (made) {
		const them = count(commits.length, 'commit');
		say([`You made ${them}:`, ...commits.map(commitLine)]);
		const isWanted = yes || (mayAsk && (await askYes(`Add ${commits.length === 1 ? 'it' : 'them'} to ${branch}?`)));
		const obstacle = isWanted ? await addCommits(db, repository, place, made) : '';
		if (obstacle === undefined) kept = null;
		const byHand = `Your work is kept on ${made.branch}. To take it, run \`git merge ${made.branch}\` on ${branch}.`;
		say(obstacle === undefined ? `Added ${them} to ${branch}.` : `${cleanLine(obstacle)} ${byHand}`.trim());
	}
	if (json) printJson({ ...place, commits: commits.map(({ commit }) => commit), kept_on: kept, edits: edits ?? null });
}
