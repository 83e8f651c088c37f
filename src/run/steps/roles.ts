// The four steps: what each is shown, and what Fuel makes of its answer.
import { oneLine } from '../../system/words.ts';
import type { StepRole } from '../../tracker/runs/runs.ts';
import type { Step } from './ask.ts';
import { commitWork, rollBack } from '../landing/branch.ts';
import type { Input } from './brief.ts';
import { runChecks } from '../proof/checks.ts';
import { type CommandResult, clip, describeFailure } from '../workspace/commands.ts';
import type { Outputs, StepOutput } from './contracts.ts';
import { approvedCriteria, commandsOf, commandsToRun, effectiveCriteria, wordingOf } from '../proof/criteria.ts';
import { stop } from '../ending.ts';
import { changedFiles, diffOf, doubtsAbout, executionMatch } from '../proof/evidence.ts';
import { writeArtifact } from './records.ts';
import type { Run } from '../run.ts';
import { refreshSetup } from '../workspace/setup.ts';
import { onTheClock } from './spending.ts';
import { enforceVerdict } from '../proof/verdict.ts';

export interface Settled {
	/** As Fuel enforces it, which may differ from what the agent said. */
	output: StepOutput;
	outcome?: string;
	details?: string[];
}

/** `answer` asks the agent, and returns only an output whose status is ok. */
type Perform<Role extends StepRole> = (
	run: Run,
	answer: (input: Input) => Promise<Outputs[Role]>,
	step: Step,
) => Promise<Settled>;

const plan: Perform<'plan'> = async (run, answer) => {
	const planned = wordingOf(run);
	const files = await changedFiles(run);
	const answered = await answer({ criteria: approvedCriteria(run), work_so_far: await diffOf(run, files) });
	const { acceptance_criteria, work_plan } = bodyOf(answered.plan_output);
	const effective = effectiveCriteria(run, acceptance_criteria.effective);
	if (commandsOf(effective).length === 0)
		throw stop(
			'verify_missing',
			'Neither the task, the configuration nor the plan step names a command that checks the work.',
		);
	run.progress.planned = planned;
	run.progress.next = 'do';
	const output = { ...answered, plan_output: { acceptance_criteria: { effective }, work_plan } };
	return { output, details: work_plan.do_steps.map(({ id, text }) => `${id}: ${text}`) };
};

const work: Perform<'do'> = async (run, answer) => {
	const { progress } = run;
	// If it fails, the check step says so.
	await onTheClock(run, (signal) => refreshSetup(run, progress.work.tip, signal));
	const output = await answer({
		criteria: effectiveCriteria(run),
		work_plan: run.latest('plan')?.plan_output?.work_plan,
		linked_files: run.session.config.workspace.link,
		files_changed_so_far: (await changedFiles(run)).slice(0, 300),
	});
	await commitWork(run);
	const { implementation_notes, interfaces_created, execution } = bodyOf(output.do_output);
	const found = [
		...implementation_notes.map((text) => ({ section: 'Implementation Notes' as const, text })),
		...interfaces_created.map((text) => ({ section: 'Interfaces Created' as const, text })),
	].map(({ section, text }) => ({ section, text: oneLine(text).slice(0, 1000) }));
	progress.work = {
		...progress.work,
		discoveries: [...progress.work.discoveries, ...found.filter(({ text }) => text)],
	};
	progress.next = 'check';
	const skipped = execution.skipped_step_ids.map((id) => `Skipped ${id}`);
	return { output, details: [...skipped, ...found.map(({ section, text }) => `${section}: ${text}`)] };
};

const check: Perform<'check'> = async (run, answer, { dir }) => {
	const { progress } = run;
	const { tip } = progress.work;
	const [approved, criteria] = [approvedCriteria(run), effectiveCriteria(run)];
	const commands = commandsToRun(run);
	const results = await onTheClock(run, (signal) => runChecks(run, tip, commands, signal));
	writeArtifact(
		dir,
		'checks.txt',
		results.map(({ command, output, result }) => `$ ${command}\n${output}\n[${result}]\n`).join('\n'),
	);
	const unrunnable = results.filter(({ runnable }) => !runnable);
	const missing = unrunnable.find((result) => commandsOf(approved).includes(result.command) && lacksProgram(result));
	if (missing) throw stop('verify_missing', `The check ${describeFailure(missing, 300)}`);

	await run.workspace.reset(tip);
	const files = await changedFiles(run);
	const answered = await answer({
		criteria,
		work_plan: run.latest('plan')?.plan_output?.work_plan,
		plan_versus_execution: executionMatch(run),
		check_results: results.map((result) => ({ ...result, output: clip(result.output, result.passed ? 1500 : 8000) })),
		warnings: doubtsAbout(files, commands),
		files_changed: files.slice(0, 300),
		diff: await diffOf(run, files),
	});
	const claimed = bodyOf(answered.check_output);
	const enforced = enforceVerdict(claimed, criteria, results);
	const isOverruled = claimed.verdict.status === 'PASS' && enforced.verdict.status !== 'PASS';
	const summary = isOverruled ? `Fuel overruled a PASS. The check step said: ${answered.summary}` : answered.summary;
	const output = { ...answered, summary, check_output: enforced };
	progress.checked = {
		tip,
		criteria: approved.map(({ id }) => id),
		commands,
		unrunnable: unrunnable.map(({ command }) => command),
	};
	progress.next = 'act';
	const details = [
		...enforced.acceptance_results
			.filter(({ result }) => result === 'FAIL')
			.map(({ ac_id, notes }) => `${ac_id} FAIL: ${notes}`),
		...results.filter(({ passed }) => !passed).map((result) => describeFailure(result)),
	];
	return { output, outcome: enforced.verdict.status, details };
};

const act: Perform<'act'> = async (run, answer) => {
	const { progress } = run;
	const checked = run.latest('check')?.check_output;
	const answered = await answer({ criteria: effectiveCriteria(run), check_output: checked });
	const wanted = bodyOf(answered.act_output).decision;
	const isRefused = wanted === 'close' && checked?.verdict.status !== 'PASS';
	const decision = isRefused ? 'continue' : wanted;
	if (decision === 'rollback') await rollBack(run);
	if (decision !== 'close') progress.before = null;
	progress.next = ({ close: 'land', continue: 'do', replan: 'plan', rollback: 'plan' } as const)[decision];
	const summary = isRefused
		? `Fuel refused to close without a PASS. The act step said: ${answered.summary}`
		: answered.summary;
	const output = { ...answered, summary, act_output: { decision } };
	return { output, outcome: decision };
};

export const roles: { [Role in StepRole]: Perform<Role> } = { plan, do: work, check, act };

// A script that the task has yet to write is worth another iteration. A program that is not installed is not.
function lacksProgram({ command, output }: CommandResult): boolean {
	return !/^\S*[/\\]/.test(command) && !/No such file|can't open|cannot open|: \.{0,2}\/\S+: /i.test(output);
}

function bodyOf<Body>(body: Body | null): Body {
	if (body === null) throw new Error('An output with the status ok has no body.');
	return body;
}
