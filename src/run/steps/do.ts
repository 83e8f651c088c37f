import { join } from 'node:path';
import type { Git } from '../../system/git.ts';
import { oneLine } from '../../system/words.ts';
import type { DoWorkspace, Finding } from '../../workspace/workspace.ts';
import { bodyOf, type Outputs } from '../core/contracts.ts';
import { criteriaFor } from '../core/criteria.ts';
import type { Facts } from '../core/facts.ts';
import type { Progress, Work } from '../core/progress.ts';
import type { StepContext } from './context.ts';
import { type Ask, showWork, type StepResult, workPlanOf } from './step.ts';

type Body = Outputs['do']['do_output'] | undefined;

interface Means {
	git: Git;
	workspace: DoWorkspace;
	contents: string;
	context: Pick<StepContext, 'remembers' | 'heard'>;
	ask: Ask<'do'>;
}

export async function doStep(progress: Progress, facts: Facts, means: Means): Promise<StepResult> {
	const { git, workspace, contents, context, ask } = means;
	const output = await ask({
		criteria: criteriaFor(progress, facts).effective,
		work_plan: workPlanOf(facts),
		workspace: contents,
		work_so_far: (await showWork(git, progress, facts)).diff,
		notes_so_far: context.remembers ? [] : progress.work.discoveries,
	});
	const body = bodyOf(output.do_output);
	const done = await commitWork(workspace, progress, facts, body);
	const details = body.execution.skipped_step_ids.map((id) => `Skipped ${id}`);
	return { result: { type: 'worked', heard: context.heard, ...done }, output, details };
}

/** An answer's notes are for the whole change, so they replace the earlier ones. */
export async function commitWork(
	workspace: DoWorkspace,
	{ work, iteration }: Progress,
	{ task }: Facts,
	body: Body,
): Promise<{ work: Work; findings: Finding[] }> {
	const { commit: tip, findings } = await workspace.commitWork(`${task.id}: iteration ${iteration}\n`);
	const notes = [
		...(body?.implementation_notes ?? []).map((text) => ({ section: 'Implementation Notes' as const, text })),
		...(body?.interfaces_created ?? []).map((text) => ({ section: 'Interfaces Created' as const, text })),
	]
		.map(({ section, text }) => ({ section, text: oneLine(text).slice(0, 1000) }))
		.filter(({ text }) => text);
	return { work: { ...work, tip, discoveries: notes.length > 0 ? notes : work.discoveries }, findings };
}

/** Keeps the edits of a step that was cut short, since it starts again clean. `keep` gives their path. */
export async function setAside(
	stepDir: string,
	keep: (folder: string) => Promise<string | undefined>,
): Promise<Finding[]> {
	const path = await keep(join(stepDir, 'artifacts'));
	return path === undefined ? [] : [{ summary: `The edits of the unfinished do step were set aside in ${path}.` }];
}
