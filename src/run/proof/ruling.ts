// The proof of a run's work, and what follows from it.
import { posix } from 'node:path';
import { prompt } from '../../project/prompts.ts';
import { clip, listSome } from '../../system/words.ts';
import type { Database } from '../../tracker/db/database.ts';
import { proofFields } from '../../tracker/work/proofs.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import type { Happened } from '../loop.ts';
import type { Progress, Ruling, Work } from '../progress.ts';
import { type CheckOutput, latestOutput } from '../steps/contracts.ts';
import { runCommand, type Site } from '../../workspace/commands.ts';
import { taskBranch } from '../../repository/repository.ts';
import { rebuild, refreshSetup } from '../../workspace/setup.ts';
import { type Change, readChanges } from '../../proof/experiments/changes.ts';
import { forChecks } from '../../proof/checks.ts';
import { type Criteria, isSelfGuided } from './criteria.ts';
import { diffOf } from '../../repository/diff.ts';
import { type Findings, type Lab, prove } from '../../proof/experiments/prove.ts';

export const alreadyHeld = 'it already held, so nothing changed';

/** Call once the work has passed its checks, with the workspace reset to it. */
export async function proveWork(
	site: Site,
	{ task, work, criteria, changes }: { task: Task; work: Work; criteria: Criteria; changes: Change[] },
	signal: AbortSignal,
): Promise<Findings> {
	const { workspace } = site;
	const lab: Lab = {
		git: workspace.git,
		reset: () => workspace.reset(work.tip),
		async firstFailure(checks) {
			workspace.enter();
			const unbuilt = await rebuild(site, signal);
			if (unbuilt) return unbuilt;
			for (const command of checks) {
				site.emit({ type: 'activity', text: `Testing the check: ${command}` });
				const result = await runCommand(forChecks(site), command, signal);
				if (!result.passed) return result;
			}
			return undefined;
		},
	};
	const files = task.files.map((path) => posix.join(workspace.repository.prefix, path.replaceAll('\\', '/')));
	const found = await prove(lab, { base: work.base, changes, checks: criteria.commands, own: criteria.own, files });
	await refreshSetup(site, work.tip, signal);
	return isSelfGuided(task) && changes.length === 0
		? { ...found, proof: { level: 'reviewed', note: alreadyHeld } }
		: found;
}

/** Without `files`, a task could not name the judges that it changes, so the check step's answer `judged` must. */
export async function ruleOn(
	site: Site,
	{ task, work, found, judged }: { task: Task; work: Work; found: Findings; judged: CheckOutput | undefined },
): Promise<Ruling> {
	const { proof, overruled } = found;
	const announced = (ruling: Ruling): Ruling => {
		site.emit({ type: 'proof', ...proofFields(ruling) });
		return ruling;
	};
	if (!overruled) return announced(proof);
	const names = listSome(overruled.paths);
	const isCalledFor = (path: string): boolean =>
		judged?.acceptance_results.some(({ ac_id, result }) => result === 'PASS' && ac_id.trim() === path) === true;
	if (task.files.length === 0 && overruled.paths.every(isCalledFor))
		return announced({ ...proof, note: `${proof.note}; it changes ${names}, which the check step found called for` });
	const paths = overruled.paths.map((path) => ({ path }));
	return announced({
		level: 'none',
		note: `it changes ${names}, which the task does not name, and \`${overruled.command}\` fails without that`,
		judgesDiff: site.redact(clip(await diffOf(site.workspace.repository.git, work, paths), 3000)),
	});
}

/** Takes the proof outside a check step, with the workspace reset to the work. */
export async function ruleAgain(
	db: Database,
	site: Site,
	{ task, work, criteria }: { task: Task; work: Work; criteria: Criteria },
	signal: AbortSignal,
): Promise<Ruling> {
	const changes = await readChanges(site.workspace.git, work, criteria.commands);
	const found = await proveWork(site, { task, work, criteria, changes }, signal);
	return ruleOn(site, { task, work, found, judged: latestOutput(db, task.id, 'check')?.check_output ?? undefined });
}

/** Work with no proof goes back for one once, if the budget allows, and then waits for the user. */
export function withoutProof(taskId: string, progress: Progress, mayIterate: boolean): Happened | undefined {
	const ruling = progress.checked?.ruling;
	// The user added to the work after its check, or 0.1.0 left it here.
	if (!ruling && !progress.delivery) return { type: 'unjudged' };
	if (ruling?.level !== 'none') return undefined;
	const summary = `The checks pass, but prove nothing: ${ruling.note}.`;
	if (ruling.judgesDiff === undefined && !progress.wasUnproven && mayIterate)
		return { type: 'unproven', findings: [{ summary, details: [prompt('run/notices#unproven')] }] };
	const message = [summary, ruling.judgesDiff].filter(Boolean).join('\n');
	const hint = `See the work with \`git diff ${progress.target}...${taskBranch(taskId)}\`. \`fuel land ${taskId}\` lands it as unverified, and \`fuel retry ${taskId} --note TEXT\` sends it back.`;
	return { type: 'ended', ending: { status: 'review', stopReason: 'verify_missing', message, hint } };
}
