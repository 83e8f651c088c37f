// What a run learns of its base before any step: which checks fail there, and whether the plan has gone stale.
import { prompt } from '../../project/prompts.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import type { Batch } from '../batch.ts';
import type { Target } from '../landing/branch.ts';
import type { Finding, Happened } from '../loop.ts';
import { describeFailure, type Site } from '../../workspace/commands.ts';
import { checkBase } from '../../proof/checks.ts';
import { staleFiles } from '../steps/stale.ts';

export async function surveyBase(batch: Batch, site: Site, task: Task, target: Target): Promise<Happened> {
	const { db, repository, options, signal } = batch;
	let own: ReturnType<typeof checkBase> | undefined;
	const check = (): ReturnType<typeof checkBase> =>
		(own ??= checkBase(site, { target, mayFail: options.skipBaseline === true }, signal));
	// An earlier task may have mended what failed at the command's start.
	const failures = (await batch.checkBaseOnce(check)).length > 0 ? await check() : [];
	const findings = failures.map(
		(failure): Finding => ({
			summary: `\`${failure.command}\` already fails on ${target.name}.`,
			details: [describeFailure(failure), prompt('run/notices#known-failure')],
		}),
	);
	const stale = await staleFiles(db, repository.git, task, target.commit);
	if (stale.length > 0)
		findings.push({
			summary: `Since the plan was approved, ${stale.join(', ')}.`,
			details: [prompt('run/notices#stale')],
		});
	return { type: 'base_checked', failing: failures.map(({ command }) => command), findings };
}
