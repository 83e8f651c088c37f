// Fuel's half of the check step: it runs the commands and tests them, and then holds the model's answer to that.
import { prompt } from '../../project/prompts.ts';
import { describeProof, proofFields } from '../../tracker/work/proofs.ts';
import { stop } from '../ending.ts';
import { wholeEpic } from '../steps/whole-epic.ts';
import type { Input } from '../steps/message.ts';
import type { Outputs } from '../steps/contracts.ts';
import { writeArtifact } from '../steps/records.ts';
import type { Step, StepResult } from '../steps/step.ts';
import { type CommandResult, describeFailure } from '../../workspace/commands.ts';
import { clip } from '../../system/words.ts';
import { readChanges } from '../../proof/experiments/changes.ts';
import { isMissingProgram, runChecks } from '../../proof/checks.ts';
import { commandsOf, criteriaFor, type Criteria } from './criteria.ts';
import { diffOf } from '../../repository/diff.ts';
import { alteredJudges } from '../../proof/experiments/judges.ts';
import { proveWork, ruleOn } from './ruling.ts';
import { enforceVerdict } from './verdict.ts';

export interface Examination {
	criteria: Criteria['effective'];
	/** With any of these the verdict is FAIL, whoever is asked. */
	failed: CommandResult[];
	/** The evidence for a model. */
	input: Input;
	/** The step's result, with `answered` overruled where it has to be. */
	settle: (answered: Outputs['check'], by?: { isFuels: boolean }) => Promise<StepResult>;
}

export async function examine({ db, task, progress, site, guard, dir }: Step): Promise<Examination> {
	const { git } = site.workspace.repository;
	const { work, conflicts } = progress;
	const criteria = criteriaFor(db, task, progress, site.config.verify);
	const { approved, effective, commands, waived, wordings } = criteria;
	const { results, failed, stillFailing, findings } = await guard.onTheClock(progress, (signal) =>
		runChecks(site, { ...criteria, commit: work.tip, conflicts }, signal),
	);
	const log = results.map(({ command, output, result }) => `$ ${command}\n${output}\n[${result}]\n`);
	writeArtifact(dir, 'checks.txt', log.join('\n'));
	const missing = failed.find((result) => commandsOf(approved).includes(result.command) && isMissingProgram(result));
	if (missing) throw stop('verify_missing', `The check ${describeFailure(missing, 300)}`);

	await site.workspace.reset(work.tip);
	const changes = await readChanges(site.workspace.git, work, commands);
	const altered = alteredJudges(changes);
	const found =
		failed.length > 0
			? undefined
			: await guard.onTheClock(progress, (signal) => proveWork(site, { task, work, criteria, changes }, signal));
	const files = changes.map(({ path, status }) => ({ path, change: status }));
	const warn = (name: string, paths: string[] = []): string[] =>
		paths.length > 0 ? [prompt(`run/notices#${name}`, { files: paths.slice(0, 30).join(', ') })] : [];
	const toApprove = task.files.length === 0 ? found?.overruled?.paths : [];
	return {
		criteria: effective,
		failed,
		input: {
			check_results: results
				.filter(({ command }) => !waived.includes(command))
				.map((result) => ({ ...result, output: clip(result.output, result.passed ? 400 : 8000) })),
			proof: found && describeProof(proofFields(found.proof)),
			warnings: [
				...(files.length === 0 ? [prompt('run/notices#empty-diff')] : []),
				...warn('tests-deleted', altered.deleted),
				...warn('tests-changed', altered.tests),
				...warn('checks-changed', altered.settings),
				...warn('name-changes', toApprove),
			],
			files_changed: files.slice(0, 300),
			diff: await diffOf(git, work, files),
			...(failed.length === 0 && (await wholeEpic(db, git, task))),
		},
		async settle(answered, { isFuels } = { isFuels: false }) {
			if (answered.check_output === null) throw new Error('An output with the status ok has no body.');
			// Fuel can speak only of the criteria whose commands failed.
			const judged = effective.filter(
				({ checks }) => !isFuels || failed.some(({ command }) => checks.includes(command)),
			);
			const { enforced, reasons } = enforceVerdict(answered.check_output, judged, failed);
			const { status } = enforced.verdict;
			const summary =
				answered.check_output.verdict.status === 'PASS' && status !== 'PASS'
					? `Fuel overruled a PASS: ${reasons.join('; ')}. The check step said: ${answered.summary}`
					: answered.summary;
			const ruling = found && (await ruleOn(site, { task, work, found, judged: enforced }));
			const unrunnable = failed.filter(({ runnable }) => !runnable).map(({ command }) => command);
			const ids = approved.map(({ id }) => id);
			const unmet = enforced.acceptance_results.filter(({ result }) => result === 'FAIL');
			const causes = failed.length > 0 ? failed.map(({ command }) => command) : unmet.map(({ ac_id }) => ac_id);
			const checked = {
				tip: work.tip,
				criteria: ids,
				wordings,
				commands,
				unrunnable,
				failed: causes,
				stillFailing,
				ruling,
			};
			const details = [
				...(isFuels ? [] : unmet.map(({ ac_id, notes }) => `${ac_id} FAIL: ${notes}`)),
				...failed.map((result) => describeFailure(result, 8000)),
			];
			const output = { ...answered, summary, check_output: enforced };
			return { happened: { type: 'checked', checked, findings }, output, outcome: status, details, isFuels };
		},
	};
}
