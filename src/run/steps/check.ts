// Fuel runs the commands and tests them. A model then reviews the work, and its answer is held to what Fuel saw.
import { prompt } from '../../project/prompts.ts';
import { type CheckReport, isMissingProgram, runChecks } from '../../proof/checks.ts';
import type { Git } from '../../system/git.ts';
import { excerpt, withoutProgress } from '../../system/telling-lines.ts';
import { clip, count } from '../../system/words.ts';
import { describePlace, describeProof, type Proof, proofFields } from '../../tracker/work/proofs.ts';
import { describeFailure } from '../../workspace/commands.ts';
import type { CheckWorkspace, Workspace } from '../../workspace/workspace.ts';
import { bodyOf, type CheckOutput, latestOutput, ok, type Outputs } from '../core/contracts.ts';
import { commandsOf, criteriaFor, foldId } from '../core/criteria.ts';
import { RunEnded, stopped } from '../core/ending.ts';
import type { Facts } from '../core/facts.ts';
import type { Counterexample, Progress } from '../core/progress.ts';
import { enforceVerdict } from '../core/verdict.ts';
import { prove, type Proved, weigh } from './evidence.ts';
import type { Input } from './message.ts';
import type { Meter } from './meter.ts';
import { writeArtifact } from './records.ts';
import { keepScreenshots } from './screenshots.ts';
import { type Ask, showWork, type StepResult, workPlanOf } from './step.ts';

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

const maxListed = 40;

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
		? await means.ask(await requestFor(progress, facts, seen, means))
		: byFuel('FAIL', `${count(seen.failed.length, 'check')} failed.`);
	return settle(progress, facts, seen, { answered, isAsked }, means);
}

async function examine(progress: Progress, facts: Facts, { workspace, meter, dir }: Means): Promise<Examination> {
	const criteria = criteriaFor(progress, facts);
	const order = { ...criteria, commit: progress.work.tip, conflicts: progress.conflicts };
	const report = await meter.timed((signal) => runChecks(workspace, order, signal));
	const log = report.results.map(({ command, output, result }) => `$ ${command}\n${output}\n[${result}]\n`);
	writeArtifact(dir, 'checks.txt', log.join('\n'));
	const missing = report.failed.find(
		(each) => commandsOf(criteria.approved).includes(each.command) && isMissingProgram(each),
	);
	if (missing) throw new RunEnded(stopped('verify_missing', `The check ${describeFailure(missing, 300)}`));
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

async function requestFor(
	progress: Progress,
	facts: Facts,
	{ results, proved }: Examination,
	means: Means,
): Promise<Input> {
	const { effective, waived } = criteriaFor(progress, facts);
	const { files, diff } = await showWork(means.git, progress, facts);
	const { gaps = [], changedTests = [] } = proved?.proof ?? {};
	const toApprove = facts.task.files.length === 0 ? proved?.overruled?.paths : undefined;
	return {
		criteria: effective,
		work_plan: workPlanOf(facts),
		plan_versus_execution: planVersusExecution(facts),
		notes_so_far: progress.work.discoveries,
		check_results: results
			.filter(({ command }) => !waived.includes(command))
			.map((result) => ({
				...result,
				output: result.passed ? clip(withoutProgress(result.output), 400) : excerpt(result.output, 8000),
			})),
		proof: proved && describeProof(proofFields(proved.proof)),
		proof_gaps: gaps.slice(0, maxListed).map(describePlace),
		changed_tests: changedTests.slice(0, maxListed).map(describePlace),
		warnings: [
			...(files.length === 0 && facts.merges === null ? [prompt('run/notices#empty-diff')] : []),
			...(toApprove ? [prompt('run/notices#name-changes', { files: toApprove.slice(0, maxListed).join(', ') })] : []),
		],
		files_changed: files.slice(0, 300),
		diff,
		shell: prompt(means.mayRun ? 'run/notices#shell' : 'run/notices#no-shell'),
		...(proved && (await means.wholeEpic())),
	};
}

/** The plan's steps against those that the do step says it took. */
function planVersusExecution(facts: Facts): Record<string, string[]> | undefined {
	const planned = workPlanOf(facts)?.do_steps.map(({ id }) => id);
	const { executed_step_ids: executed = [], skipped_step_ids: skipped = [] } =
		latestOutput(facts, 'do')?.do_output?.execution ?? {};
	return (
		planned && {
			executed: planned.filter((id) => executed.includes(id)),
			skipped: planned.filter((id) => skipped.includes(id) && !executed.includes(id)),
			unreported: planned.filter((id) => !executed.includes(id) && !skipped.includes(id)),
			not_in_plan: executed.filter((id) => !planned.includes(id)),
		}
	);
}

async function settle(
	earlier: Progress,
	facts: Facts,
	seen: Examination,
	{ answered, isAsked }: { answered: Outputs['check']; isAsked: boolean },
	means: Means,
): Promise<StepResult> {
	const said = bodyOf(answered.check_output);
	const withdrawn = earlier.counterexamples.filter(({ id }) => said.withdrawn.map(foldId).includes(id));
	const progress = { ...earlier, counterexamples: earlier.counterexamples.filter((each) => !withdrawn.includes(each)) };
	const { effective, commands, wordings } = criteriaFor(progress, facts);
	const failed = seen.failed.filter(
		({ command }) => commands.includes(command) || !withdrawn.some((each) => each.command === command),
	);
	const acceptance_results = said.acceptance_results.filter(
		({ ac_id }) => !withdrawn.some(({ id }) => id === foldId(ac_id)),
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
	const shown = await tryCounterexample(enforced, earlier, means);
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
	const counterexamples = [...progress.counterexamples, ...(shown?.kept ?? [])];
	const output = { ...answered, summary, check_output: enforced };
	return {
		result: { type: 'checked', checked, counterexamples, findings: seen.findings },
		output,
		outcome: status,
		details,
	};
}

/** It counts only if it fails where the checks run, which has nothing that the step wrote. */
async function tryCounterexample(
	{ counterexample, verdict }: CheckOutput,
	{ work, counterexamples }: Progress,
	{ workspace, meter, mayRun }: Means,
): Promise<{ report: string; kept: Counterexample[] } | undefined> {
	const command = counterexample?.command.trim();
	if (!counterexample || !command || !mayRun || verdict.status === 'PASS') return undefined;
	if (counterexamples.some((each) => each.command === command)) return undefined;
	const order = { commit: work.tip, commands: [command], steady: [], waived: [], conflicts: [] };
	const [failure] = (await meter.timed((signal) => runChecks(workspace, order, signal))).failed;
	if (!failure?.runnable || !failure.exit_code)
		return {
			report: `The check step's counterexample showed nothing (${failure?.result ?? 'exit 0'}), so it is not kept.`,
			kept: [],
		};
	const id = `CE${Math.max(0, ...counterexamples.map((each) => Number(each.id.slice(2)))) + 1}`;
	const report = `${id} shows the fault, and must pass from now on: ${counterexample.text}\n${describeFailure(failure)}`;
	return { report, kept: [{ id, text: counterexample.text, command }] };
}
