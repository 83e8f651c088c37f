// Fuel runs the commands and tests them. A model then reviews the work, and its answer is held to what Fuel saw.
import { prompt } from '../../project/prompts.ts';
import { type CheckReport, lacksProgram, runChecks } from '../../proof/checks.ts';
import type { Git } from '../../system/git.ts';
import { count } from '../../system/words.ts';
import { describePlace, type Proof } from '../../tracker/work/proofs.ts';
import { describeFailure } from '../../workspace/commands.ts';
import type { CheckWorkspace, Workspace } from '../../workspace/workspace.ts';
import { bodyOf, type CheckOutput, ok, type Outputs } from '../core/contracts.ts';
import { commandsOf, criteriaFor } from '../core/criteria.ts';
import { RunEnded, stopped } from '../core/ending.ts';
import type { Facts } from '../core/facts.ts';
import type { Progress } from '../core/progress.ts';
import { enforceVerdict } from '../core/verdict.ts';
import { tryCounterexample, withdraw } from './counterexamples.ts';
import { prove, type Proved, weigh } from './evidence.ts';
import type { Input } from './message.ts';
import type { Meter } from './meter.ts';
import { writeArtifact } from './records.ts';
import { maxListed, reviewRequest } from './review-request.ts';
import { keepScreenshots } from './screenshots.ts';
import type { Ask, StepResult } from './step.ts';

export interface Examination extends CheckReport {
	proved: Proved | undefined;
}

interface Means {
	git: Git;
	workspace: CheckWorkspace;
	/** Where the model works. */
	reviewer: Workspace;
	meter: Meter;
	dir: string;
	/** What was seen before the gaps went back, which holds for as long as the commit and the commands do. */
	examined: Map<string, Examination>;
	/** Whether the model gets a shell, which it does only in a sandbox. */
	mayRun: boolean;
	isAsked: (hasFailedCommand: boolean) => boolean;
	/** What the epic's last task is shown beyond itself. */
	wholeEpic: () => Promise<Input>;
	onProof: (proof: Proof) => void;
	ask: Ask<'check'>;
}

export async function checkStep(progress: Progress, facts: Facts, means: Means): Promise<StepResult> {
	const { commands, own } = criteriaFor(progress, facts);
	const key = JSON.stringify([progress.work.tip, commands, own, facts.task.files]);
	const seen = means.examined.get(key) ?? (await examine(progress, facts, means));
	means.examined.clear();
	const gaps = seen.proved?.proof.gaps?.filter(({ kind }) => kind !== 'untried') ?? [];
	if (gaps.length > 0 && !progress.hadGaps) {
		means.examined.set(key, { ...seen, findings: [] });
		const output = byFuel('PARTIAL', `The checks pass, but leave ${count(gaps.length, 'gap')} in the change.`);
		const details = [...gaps.slice(0, maxListed).map(describePlace), prompt('run/notices#gaps')];
		return { result: { type: 'gaps_found', findings: seen.findings }, output, outcome: 'PARTIAL', details };
	}
	const isCounterexample = (command: string): boolean =>
		progress.counterexamples.some((each) => each.command === command);
	const isAsked = means.isAsked(seen.failed.some(({ command }) => !isCounterexample(command)));
	const answered = isAsked
		? await means.ask(await reviewRequest(progress, facts, seen, means))
		: byFuel('FAIL', `${count(seen.failed.length, 'check')} failed.`);
	return settle(progress, facts, seen, { answered, isAsked }, means);
}

async function examine(progress: Progress, facts: Facts, { workspace, meter, dir }: Means): Promise<Examination> {
	const criteria = criteriaFor(progress, facts);
	const order = { ...criteria, commit: progress.work.tip, conflicts: progress.conflicts };
	const report = await meter.timed((signal) => runChecks(workspace, order, signal));
	const log = report.results.map(({ command, output, result }) => `$ ${command}\n${output}\n[${result}]\n`);
	writeArtifact(dir, 'checks.txt', log.join('\n'));
	for (const failure of report.failed) {
		const mayLack = !failure.runnable && commandsOf(criteria.approved).includes(failure.command);
		if (mayLack && (await meter.timed((signal) => lacksProgram(workspace, failure.command, signal))))
			throw new RunEnded(stopped('verify_missing', `The check ${describeFailure(failure, 300)}`));
	}
	// A counterexample that fails may yet be withdrawn.
	if (report.failed.some(({ command }) => !criteria.commands.includes(command) || criteria.lasting.includes(command)))
		return { ...report, proved: undefined };
	const proved = await meter.timed((signal) => prove(workspace, progress, facts, signal));
	return { ...report, proved, findings: [...report.findings, ...proved.findings] };
}

function byFuel(status: 'FAIL' | 'PARTIAL', summary: string): Outputs['check'] {
	const nothing = {
		acceptance_results: [],
		missing: [],
		caveats: [],
		counterexample: null,
		withdrawn: [],
		screenshots: [],
	};
	return { ...ok, summary, check_output: { ...nothing, verdict: { status } } };
}

async function settle(
	earlier: Progress,
	facts: Facts,
	seen: Examination,
	{ answered, isAsked }: { answered: Outputs['check']; isAsked: boolean },
	means: Means,
): Promise<StepResult> {
	const said = bodyOf(answered.check_output);
	const { standing, withdrawn, acceptance_results } = withdraw(earlier.counterexamples, said);
	const progress = { ...earlier, counterexamples: standing };
	const { effective, commands, wordings } = criteriaFor(progress, facts);
	const failed = seen.failed.filter(
		({ command }) => commands.includes(command) || !withdrawn.some((each) => each.command === command),
	);
	// Fuel can speak only of the criteria whose commands failed.
	const judged = effective.filter(({ checks }) => isAsked || failed.some(({ command }) => checks.includes(command)));
	// Without a shell it has taken none.
	const { kept: screenshots, reports } = keepScreenshots(
		means.mayRun ? said.screenshots : [],
		means.reviewer,
		means.dir,
	);
	const { enforced, reasons } = enforceVerdict({ ...said, acceptance_results, screenshots }, judged, failed);
	const { status } = enforced.verdict;
	const isOverruled = said.verdict.status === 'PASS' && status !== 'PASS';
	const summary = isOverruled
		? `Fuel overruled a PASS: ${reasons.join('; ')}. The check step said: ${answered.summary}`
		: answered.summary;
	const { work } = progress;
	const evidence = seen.proved && (await weigh(means.git, seen.proved, { task: facts.task, work, judged: enforced }));
	if (evidence) means.onProof(evidence.proof);
	const shown = means.mayRun ? await tryCounterexample(enforced, earlier, means) : undefined;
	const withResult = (wanted: string): CheckOutput['acceptance_results'] =>
		enforced.acceptance_results.filter(({ result }) => result === wanted);
	const checked = {
		tip: work.tip,
		wordings,
		undecided: Object.fromEntries(withResult('UNKNOWN').map(({ ac_id, notes }) => [ac_id, notes])),
		caveats: said.caveats,
		commands,
		unrunnable: failed.filter(({ runnable }) => !runnable).map(({ command }) => command),
		failed: failed.length > 0 ? failed.map(({ command }) => command) : withResult('FAIL').map(({ ac_id }) => ac_id),
		stillFailing: seen.stillFailing,
		evidence: evidence ?? null,
	};
	const details = [
		...(isAsked ? withResult('FAIL').map(({ ac_id, notes }) => `${ac_id} FAIL: ${notes}`) : []),
		...failed.map((result) => describeFailure(result, 8000)),
		...withdrawn.map(({ id }) => `${id} was withdrawn.`),
		...(shown ? [shown.report] : []),
		...reports,
	];
	const counterexamples = [...standing, ...(shown?.kept ?? [])];
	const output = { ...answered, summary, check_output: enforced };
	return {
		result: { type: 'checked', checked, counterexamples, findings: seen.findings },
		output,
		outcome: status,
		details,
	};
}
