// The four steps: what each is shown, and what Fuel makes of its answer.
import { oneLine } from '../../system/words.ts';
import type { StepRole } from '../../tracker/runs/runs.ts';
import { stop } from '../ending.ts';
import { commandsOf, type Criteria, criteriaFor, effectiveCriteria, wordingOf } from '../proof/criteria.ts';
import { changedFiles, diffOf, executionMatch } from '../proof/evidence.ts';
import { examine } from '../proof/examine.ts';
import { refreshSetup } from '../workspace/setup.ts';
import type { Input } from './brief.ts';
import { latestOutput, type Outputs } from './contracts.ts';
import type { Step, StepResult } from './step.ts';

/** `answer` asks the agent, and returns only an output whose status is ok. */
type Perform<Role extends StepRole> = (
	step: Step,
	answer: (input: Input) => Promise<Outputs[Role]>,
) => Promise<StepResult>;

const plan: Perform<'plan'> = async (step, answer) => {
	const { db, task, progress, site } = step;
	const { git } = site.workspace.repository;
	const wording = wordingOf(db, task, site.config.verify);
	const soFar = await diffOf(git, progress.work, await changedFiles(git, progress.work));
	const answered = await answer({ criteria: criteriaOf(step).approved, work_so_far: soFar });
	const { acceptance_criteria, work_plan } = bodyOf(answered.plan_output);
	const effective = effectiveCriteria(criteriaOf(step).approved, acceptance_criteria.effective);
	if (commandsOf(effective).length === 0)
		throw stop(
			'verify_missing',
			'Neither the task, the configuration nor the plan step names a command that checks the work.',
		);
	const output = { ...answered, plan_output: { acceptance_criteria: { effective }, work_plan } };
	const details = work_plan.do_steps.map(({ id, text }) => `${id}: ${text}`);
	return { happened: { type: 'planned', wording }, output, details };
};

const work: Perform<'do'> = async (step, answer) => {
	const { db, task, progress, site, branch, guard } = step;
	// If it fails, the check step says so.
	await guard.onTheClock(progress, (signal) => refreshSetup(site, progress.work.tip, signal));
	const output = await answer({
		criteria: criteriaOf(step).effective,
		work_plan: latestOutput(db, task.id, 'plan')?.plan_output?.work_plan,
		linked_files: site.config.workspace.link,
		files_changed_so_far: (await changedFiles(site.workspace.repository.git, progress.work)).slice(0, 300),
	});
	const { work, findings } = await branch.commitWork(site, progress);
	const { implementation_notes, interfaces_created, execution } = bodyOf(output.do_output);
	const found = [
		...implementation_notes.map((text) => ({ section: 'Implementation Notes' as const, text })),
		...interfaces_created.map((text) => ({ section: 'Interfaces Created' as const, text })),
	].map(({ section, text }) => ({ section, text: oneLine(text).slice(0, 1000) }));
	const discoveries = [...work.discoveries, ...found.filter(({ text }) => text)];
	const skipped = execution.skipped_step_ids.map((id) => `Skipped ${id}`);
	const details = [...skipped, ...found.map(({ section, text }) => `${section}: ${text}`)];
	return { happened: { type: 'worked', work: { ...work, discoveries }, findings }, output, details };
};

const check: Perform<'check'> = async (step, answer) => {
	const { db, task } = step;
	const { criteria, input, settle } = await examine(step);
	const planned = latestOutput(db, task.id, 'plan');
	const plan_versus_execution = executionMatch(planned, latestOutput(db, task.id, 'do'));
	return settle(
		await answer({ criteria, work_plan: planned?.plan_output?.work_plan, plan_versus_execution, ...input }),
	);
};

const act: Perform<'act'> = async (step, answer) => {
	const { db, task, progress, branch } = step;
	const checked = latestOutput(db, task.id, 'check')?.check_output;
	const answered = await answer({ criteria: criteriaOf(step).effective, check_output: checked });
	const wanted = bodyOf(answered.act_output).decision;
	const isRefused = wanted === 'close' && checked?.verdict.status !== 'PASS';
	const decision = isRefused ? 'continue' : wanted;
	const work = decision === 'rollback' ? await branch.rollBack(progress) : progress.work;
	const summary = isRefused
		? `Fuel refused to close without a PASS. The act step said: ${answered.summary}`
		: answered.summary;
	const output = { ...answered, summary, act_output: { decision } };
	return { happened: { type: 'decided', decision, work }, output, outcome: decision };
};

export const roles: { [Role in StepRole]: Perform<Role> } = { plan, do: work, check, act };

function criteriaOf({ db, task, progress, site }: Step): Criteria {
	return criteriaFor(db, task, progress, site.config.verify);
}

function bodyOf<Body>(body: Body | null): Body {
	if (body === null) throw new Error('An output with the status ok has no body.');
	return body;
}
