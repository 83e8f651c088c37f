// The four steps: what each is shown, and what Fuel makes of its answer.
import { count, oneLine } from '../../system/words.ts';
import type { StepRole } from '../../tracker/runs/runs.ts';
import { stop } from '../ending.ts';
import { commandsOf, type Criteria, criteriaFor, effectiveCriteria, wordingOf } from '../proof/criteria.ts';
import { changedFiles, diffOf, executionMatch } from '../../repository/diff.ts';
import { examine } from '../proof/examine.ts';
import { describeSupplies } from '../../workspace/diagnosis.ts';
import { refreshSetup } from '../../workspace/setup.ts';
import type { TaskQuestion } from '../../tracker/work/tasks.ts';
import type { Work } from '../progress.ts';
import { needsModel } from './answerer.ts';
import type { Input } from './message.ts';
import { latestOutput, type Outputs, type StepOutput } from './contracts.ts';
import type { Step, StepResult } from './step.ts';

/** `answer` asks the agent, and returns only an output whose status is ok. */
type Perform<Role extends StepRole> = (
	step: Step,
	answer: (input: Input) => Promise<Outputs[Role]>,
) => Promise<StepResult>;

const ok = { status: 'ok', stop_reason: null, question: null } as const;

const plan: Perform<'plan'> = async (step, answer) => {
	const { db, task, site } = step;
	const wording = wordingOf(db, task, site.config.verify);
	const asApproved = { acceptance_criteria: { effective: [] }, work_plan: { do_steps: [], check_steps: [] } };
	const answered = step.isFuels
		? { ...ok, summary: 'The task names its files and its checks.', plan_output: asApproved }
		: await answer({
				criteria: criteriaOf(step).approved,
				workspace: describeSupplies(site.supplier.survey, site.config),
				work_so_far: await workSoFar(step),
			});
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
	const { progress, site, branch, guard, context } = step;
	// If it fails, the check step says so.
	await guard.onTheClock(progress, (signal) => refreshSetup(site, progress.work.tip, signal));
	const output = await answer({
		criteria: criteriaOf(step).effective,
		work_plan: workPlanOf(step),
		workspace: describeSupplies(site.supplier.survey, site.config),
		linked_files: site.config.workspace.link,
		work_so_far: await workSoFar(step),
		notes_so_far: context.remembers ? [] : progress.work.discoveries,
	});
	const { work, findings } = await branch.commitWork(site, progress);
	const body = bodyOf(output.do_output);
	const details = body.execution.skipped_step_ids.map((id) => `Skipped ${id}`);
	return { happened: { type: 'worked', work: withNotes(work, body), heard: context.heard, findings }, output, details };
};

const check: Perform<'check'> = async (step, answer) => {
	const { db, task, progress, site } = step;
	const { criteria, failed, input, settle } = await examine(step);
	if (!needsModel('check', { routing: site.config.routing, task, progress, hasFailedCommand: failed.length > 0 })) {
		const summary = `${count(failed.length, 'check')} failed.`;
		const check_output = { acceptance_results: [], missing: [], verdict: { status: 'FAIL' as const } };
		return settle({ ...ok, summary, check_output }, { isFuels: true });
	}
	const work_plan = workPlanOf(step);
	const match = work_plan && executionMatch(latestOutput(db, task.id, 'plan'), latestOutput(db, task.id, 'do'));
	return settle(await answer({ criteria, work_plan, plan_versus_execution: match, ...input }));
};

const act: Perform<'act'> = async (step, answer) => {
	const { db, task, progress, branch } = step;
	const checked = latestOutput(db, task.id, 'check')?.check_output;
	const delivered = latestOutput(db, task.id, 'do')?.summary ?? task.title;
	const byRule =
		checked?.verdict.status === 'PASS'
			? { ...ok, summary: delivered, act_output: { decision: 'close' as const } }
			: { ...ok, summary: 'The failure goes back to the do step.', act_output: { decision: 'continue' as const } };
	const answered = step.isFuels
		? byRule
		: await answer({ criteria: criteriaOf(step).effective, verdict: checked?.verdict.status });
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

/** An answer's notes are for the whole change, so they replace the earlier ones. */
export function withNotes(work: Work, body: Outputs['do']['do_output'] | undefined): Work {
	const discoveries = [
		...(body?.implementation_notes ?? []).map((text) => ({ section: 'Implementation Notes' as const, text })),
		...(body?.interfaces_created ?? []).map((text) => ({ section: 'Interfaces Created' as const, text })),
	]
		.map(({ section, text }) => ({ section, text: oneLine(text).slice(0, 1000) }))
		.filter(({ text }) => text);
	return discoveries.length > 0 ? { ...work, discoveries } : work;
}

/** A proposal stands only where it replaces a check of the task or its epic. The project's are the user's to edit. */
export function questionOf(step: Step, { text, choices, check }: NonNullable<StepOutput['question']>): TaskQuestion {
	const [old = '', proposed = ''] = [check?.old.trim(), check?.new.trim()];
	const criteria = criteriaOf(step).approved.flatMap(({ id, checks }) => (checks.includes(old) ? id : []));
	const isChange = criteria.length > 0 && !criteria.includes('PROJECT') && proposed !== '' && proposed !== old;
	return { text, choices: isChange ? [] : choices, check: isChange ? { old, new: proposed, criteria } : null };
}

async function workSoFar({ site, progress: { work } }: Step): Promise<string> {
	const { git } = site.workspace.repository;
	return diffOf(git, work, await changedFiles(git, work));
}

/** Undefined where the task is its own plan. */
function workPlanOf({ db, task }: Step): object | undefined {
	const plan = latestOutput(db, task.id, 'plan')?.plan_output?.work_plan;
	return plan && plan.do_steps.length + plan.check_steps.length > 0 ? plan : undefined;
}

function criteriaOf({ db, task, progress, site }: Step): Criteria {
	return criteriaFor(db, task, progress, site.config.verify);
}

function bodyOf<Body>(body: Body | null): Body {
	if (body === null) throw new Error('An output with the status ok has no body.');
	return body;
}
