// `fuel pr --watch`: a failed check becomes a fix and a conflict a sync, until the pull request is green or needs its author.
import { fetchBranch } from '../../repository/remotes.ts';
import { recordMerged } from '../../repository/standing.ts';
import { Notifier } from '../../run/events/notify.ts';
import type { Runner, RunResult } from '../../run/runner.ts';
import { requireRemotes } from '../../ship/destination.ts';
import { type Failure, fixText, readComments, signatureOf } from '../../ship/feedback.ts';
import type { Proposal } from '../../ship/pull-request.ts';
import { syncEpic } from '../../ship/sync.ts';
import { awaitVerdict, type Verdict } from '../../ship/watch.ts';
import { errorMessage, FuelError } from '../../system/errors.ts';
import { count, listSome } from '../../system/words.ts';
import { isTerminal, note, print, printJson, write } from '../../terminal/output.ts';
import { faultLines } from '../../terminal/pull-request.ts';
import { cleanLine } from '../../terminal/text.ts';
import { getEpic } from '../../tracker/work/epics.ts';
import { getTask } from '../../tracker/work/tasks.ts';
import type { Invocation } from '../cli/command.ts';
import { running, withRunner } from '../run.ts';
import { addFixTask } from './fix.ts';
import { prepare, type Published, publish, type Shipping } from './shipping.ts';

export const watchLimits = {
	'max-fixes': { value: 'N', range: { min: 0 }, help: 'Fixes and syncs for --watch; the default is 3' },
	'max-minutes': running['max-minutes'],
	'max-usd': running['max-usd'],
} as const;

type Caller = Invocation<{ options: typeof watchLimits }>;

interface Ending {
	outcome:
		| Exclude<Verdict['type'], 'failed' | 'conflict' | 'out_of_time'>
		| 'draft'
		| 'same_failure'
		| 'budget_exceeded'
		| 'stopped';
	text: string;
	hint?: string;
}

/** Gives the exit code, and calls the user at the end. */
export async function watch(
	caller: Caller,
	shipping: Shipping,
	published: Published,
	first: Proposal,
): Promise<number> {
	const { db, epicId, config, env, json } = shipping;
	const { github, pull } = published;
	const notifier = new Notifier(config.notify, { cwd: db.project.root, env }, (message) => note(cleanLine(message)));
	const about = { type: 'watch_ended', epic_id: epicId, url: pull.html_url };
	try {
		const { outcome, text, hint = null } = await follow(caller, shipping, published, first);
		const isOver = outcome === 'merged' || outcome === 'closed';
		const comments = isOver ? 0 : (await readComments(db, epicId, github, pull)).length;
		const event = { ...about, outcome, text, hint, comments };
		notifier.send(event);
		if (json) printJson(event);
		else {
			print(cleanLine(text));
			if (hint) note(cleanLine(hint));
			if (comments > 0)
				note(`Its review has ${count(comments, 'open comment')}: see \`fuel fix ${epicId} --from-pr\`.`);
		}
		return outcome === 'green' || outcome === 'merged' ? 0 : 1;
	} catch (error) {
		notifier.send({ ...about, outcome: 'stopped', text: `The watch has stopped: ${errorMessage(error)}` });
		throw error;
	} finally {
		if (!json && isTerminal('stderr')) write('stderr', '\x07');
		await notifier.sent;
	}
}

async function follow(
	caller: Caller,
	shipping: Shipping,
	{ github, pull }: Published,
	first: Proposal,
): Promise<Ending> {
	const { db, repository, epicId, config, json, onActivity } = shipping;
	const { minutes, usd } = config.budget.consume;
	const deadline = Date.now() + (caller.options['max-minutes'] ?? minutes) * 60_000;
	const left = { fixes: caller.options['max-fixes'] ?? 3, usd: caller.options['max-usd'] ?? usd };
	const seen = new Set<string>();
	const name = `Pull request ${pull.number}`;
	const again = `\`fuel pr ${epicId} --watch\``;
	/** Gives whether it ended well. */
	const run = async (work: (runner: Runner) => Promise<RunResult>): Promise<boolean> => {
		const options = { 'max-usd': hundredths(left.usd), 'max-minutes': hundredths((deadline - Date.now()) / 60_000) };
		const code = await withRunner({ ...caller, options, callsAtEnd: false }, async (runner) => {
			const result = await work(runner);
			left.usd -= result.cost_usd ?? 0;
			return result;
		});
		if (code > 128)
			throw new FuelError('interrupted', 'It was interrupted.', {
				hint: `Go on with \`fuel consume --epic ${epicId}\`, and then ${again}.`,
				exitCode: code,
			});
		return code === 0;
	};
	const fix = async (failures: Failure[]): Promise<boolean> => {
		const { id } = addFixTask(db, getEpic(db, epicId), fixText(pull.number, failures, []), json);
		return (await run((runner) => runner.go(id))) && getTask(db, id).status === 'done';
	};
	const sync = (): Promise<boolean> =>
		run(async (runner) => {
			const { outcome } = await syncEpic(runner, epicId);
			return { ...runner.state().totals, ok: outcome === 'synced' };
		});

	for (let proposal = first; ; left.fixes--) {
		const { branch, commit } = proposal;
		const isAtRemote = async (): Promise<boolean> =>
			(await fetchBranch(repository.git, requireRemotes(first).push, branch)) === commit;
		const verdict = await awaitVerdict({ github, pull, commit, isAtRemote, deadline, onWait: onActivity });
		if (verdict.type === 'merged') await recordMerged(db, repository, epicId);
		if (verdict.type !== 'failed' && verdict.type !== 'conflict') return endingOf(verdict, name, epicId, proposal);
		const failures = verdict.type === 'failed' ? verdict.failures : undefined;
		const trouble = failures
			? `fails ${listSome(failures.map((failure) => failure.name))}`
			: `conflicts with ${proposal.base}`;
		const byHand = `\`fuel ${failures ? `fix ${epicId} --from-pr` : `sync ${epicId}`}\``;
		// A fix that mended one of several jobs is progress.
		if (failures?.every((failure) => seen.has(signatureOf(failure)))) {
			const hint = `Read its log, and say what to try with \`fuel fix ${epicId} TEXT\`.`;
			return { outcome: 'same_failure', text: `${name} ${trouble} again, in the same way as before a fix.`, hint };
		}
		if (left.fixes === 0 || left.usd <= 0)
			return {
				outcome: 'budget_exceeded',
				text: `${name} ${trouble}, and the budget is spent.`,
				hint: `Go on with ${byHand}.`,
			};
		note(json ? [] : cleanLine(`${name} ${trouble}.`));
		for (const failure of failures ?? []) seen.add(signatureOf(failure));
		if (await (failures ? fix(failures) : sync())) proposal = await prepare(shipping, false);
		if (proposal.commit === commit)
			return {
				outcome: 'stopped',
				text: `${name} ${trouble}, and Fuel could not mend that.`,
				hint: `See \`fuel show ${epicId}\`, and then run ${again} again.`,
			};
		note(json ? [] : faultLines(proposal));
		await publish(shipping, proposal);
	}
}

function endingOf(
	verdict: Exclude<Verdict, { type: 'failed' | 'conflict' }>,
	name: string,
	epicId: string,
	{ branch, faults }: Proposal,
): Ending {
	const again = `\`fuel pr ${epicId} --watch\``;
	if (verdict.type === 'out_of_time')
		return {
			outcome: 'budget_exceeded',
			text: `${name} is not green yet, and the time is up.`,
			hint: `Go on with ${again}.`,
		};
	if (verdict.type === 'held')
		return {
			outcome: 'held',
			text: `${name} has checks that were cancelled or need approval: ${verdict.names}.`,
			hint: `Start them on GitHub, and run ${again}.`,
		};
	if (verdict.type === 'green' && faults.length > 0)
		return {
			outcome: 'draft',
			text: `${name} passes on GitHub, but ${listSome(faults)}.`,
			hint: `See \`fuel show ${epicId}\`.`,
		};
	const endings = {
		green: { text: `${name} is green.` },
		merged: { text: `${name} is merged.`, hint: `Delete its branch with \`fuel sync ${epicId}\`.` },
		closed: { text: `${name} was closed without a merge.` },
		moved: {
			text: `Someone else has pushed to ${branch}.`,
			hint: `Bring that in with \`fuel sync ${epicId}\`, and run ${again}.`,
		},
		no_checks: {
			text: `${name} got no check in three minutes.`,
			hint: 'If the repository has workflows, they may need approval on GitHub.',
		},
	};
	return { outcome: verdict.type, ...endings[verdict.type] };
}

function hundredths(amount: number): number {
	return Math.max(0.01, Number(amount.toFixed(2)));
}
