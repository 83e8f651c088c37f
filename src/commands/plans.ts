import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { writeDraft } from '../plan/write/draft.ts';
import { errorsIn } from '../plan/model.ts';
import { comparePlans, type PlanFile } from '../plan/store.ts';
import { type Project, projectPath } from '../project/project.ts';
import type { PushedPlan } from '../ship/take-over.ts';
import { FuelError, usageError } from '../system/errors.ts';
import { realPath } from '../system/files.ts';
import { count, listSome } from '../system/words.ts';
import { acceptanceLines } from '../terminal/plans/acceptance.ts';
import { findingLines } from '../terminal/plans/findings.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { planDetails, planLines } from '../terminal/plans/plans.ts';
import { cleanLine } from '../terminal/text.ts';
import { driftWords, heading, paragraphs } from '../terminal/work.ts';
import { type ApplyOptions, applyAcceptances, requireAcceptable } from '../tracker/accept/apply.ts';
import { type Acceptance, type AcceptOptions, checkPlanFile, previewAcceptance } from '../tracker/accept/preview.ts';
import { previewRestore } from '../tracker/accept/restore.ts';
import { type AcceptanceSummary, summarize } from '../tracker/accept/summary.ts';
import { restoreHint } from '../tracker/db/damage.ts';
import type { Database } from '../tracker/db/database.ts';
import { findDrift } from '../tracker/plans/drift.ts';
import { findKnownPlan, knownPlans } from '../tracker/plans/files.ts';
import { listPlanRows, upToDate, viewPlan } from '../tracker/plans/views.ts';
import { takeUpLog } from '../tracker/plans/log.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { writeBranch } from '../tracker/work/epic-branch.ts';
import { requireTitle } from '../tracker/changes/add.ts';
import { type Epic, getEpic } from '../tracker/work/epics.ts';
import { command } from './cli/command.ts';
import { aboutPlan } from './options.ts';

export const group = 'Plan';

export const commands = [
	command({
		name: 'plan list',
		summary: 'List the plans, oldest first',
		writes: false,
		run({ tracker, json }) {
			const plans = tracker.use(listPlanRows);
			if (json) printJson(plans);
			else if (plans.length > 0) print(planLines(plans));
			else note('No plans yet. Start one with `fuel plan` or `fuel draft-plan`.');
		},
	}),

	command({
		name: 'plan show',
		summary: 'Show a plan, with its tasks numbered and the order they run in',
		details: aboutPlan,
		args: { plan: { complete: 'plan' } },
		examples: ['fuel plan show 1', 'fuel plan show "rate limit the api"'],
		writes: false,
		run({ args, tracker, cwd, json }) {
			const file = tracker.use((db) => upToDate(db, findKnownPlan(db, args.plan, cwd)));
			const view = tracker.use((db) => viewPlan(db, file));
			if (json) printJson(view);
			else print(planDetails(view, file.plan));
		},
	}),

	command({
		name: 'plan check',
		summary: 'Check a plan, or every plan, for errors and warnings',
		details: `${aboutPlan} Exits with 1 if there is an error.`,
		args: { plan: { optional: true, complete: 'plan' } },
		options: { strict: { help: 'Exit with 1 on warnings too' } },
		examples: ['fuel plan check', 'fuel plan check docs/search.md --strict'],
		writes: false,
		run({ args, options, project, tracker, cwd, json }) {
			const results = tracker.use((db) =>
				(args.plan === undefined ? knownPlans(db).sort(comparePlans) : [findKnownPlan(db, args.plan, cwd)]).map(
					(file) => {
						const findings = checkPlanFile(db, file);
						const errors = errorsIn(findings).length;
						const warnings = findings.length - errors;
						const ok = (options.strict ? findings.length : errors) === 0;
						return {
							plan_file: projectPath(project, file.path),
							title: file.plan.title,
							ok,
							errors,
							warnings,
							findings,
						};
					},
				),
			);
			const total = (field: 'errors' | 'warnings'): number => results.reduce((sum, result) => sum + result[field], 0);
			if (json) printJson(args.plan === undefined ? results : results[0]);
			else if (results.length === 0) note('No plans to check. Start one with `fuel plan` or `fuel draft-plan`.');
			else {
				const tally = `${count(total('errors'), 'error')}, ${count(total('warnings'), 'warning')}`;
				print(results.flatMap(({ plan_file, findings }) => findingLines(plan_file, findings)));
				print(
					`Checked ${count(results.length, 'plan')}: ${total('errors') + total('warnings') > 0 ? tally : 'no problems'}.`,
				);
			}
			return results.every(({ ok }) => ok) ? 0 : 1;
		},
	}),

	command({
		name: 'draft-plan',
		summary: 'Write a draft plan from a template, to fill in yourself',
		details: 'The template is .fuel/plan-template.md if the project has one. No file is ever overwritten.',
		args: { title: { optional: true, multiple: true } },
		examples: ['fuel draft-plan "Rate limit the API"', '$EDITOR "$(fuel draft-plan)"'],
		writes: true,
		run({ args, project, cwd, json }) {
			const { path, title } = writeDraft(
				project,
				args.title.length === 0 ? undefined : requireTitle(args.title.join(' ')),
			);
			if (json) return printJson({ title, plan_file: projectPath(project, path) });
			print(relative(realPath(cwd), path));
			note('Write its tasks, then load them with `fuel accept-plan`.');
		},
	}),

	command({
		name: 'accept-plan',
		summary: 'Load a draft or a changed plan as tasks',
		details:
			'PLAN is a file, a title, an epic id or a number from `fuel plan list`; without it, the only draft or\n' +
			'changed plan is taken. A file from elsewhere is copied in. A paused epic stays paused.\n' +
			"It also closes the tasks whose commits a teammate has landed. A whole epic id takes over a teammate's pushed branch.",
		args: { plan: { optional: true, complete: 'plan' } },
		options: {
			paused: { help: 'Pause the epic until `fuel unpause`' },
			'dry-run': { help: 'Only show the change' },
			all: { help: 'Restore every epic that has a plan file but is not in the database' },
		},
		examples: ['fuel accept-plan', 'fuel accept-plan notes/plan.md --dry-run', 'fuel accept-plan --all --paused'],
		writes: true,
		async run({ args, options, project, tracker, cwd, json }) {
			if (options.all && args.plan !== undefined)
				throw usageError('Give a plan or --all, not both.', 'See `fuel accept-plan --help`.');
			const landing = await landingSettings(project);
			const pushed = await pushedPlans(tracker, args.plan);
			const previews = tracker.use((db) => {
				const together = pushed.map(({ file }) => file);
				if (pushed.length > 0) return together.map((file) => previewAcceptance(db, file, { landing, together }));
				if (options.all) return previewAll(db, { landing }, json);
				const file = args.plan === undefined ? onlyCandidate(db) : findKnownPlan(db, args.plan, cwd);
				return [previewAcceptance(db, file, { landing })];
			});
			for (const preview of previews)
				requireAcceptable(preview, args.plan === undefined ? projectPath(project, preview.file.path) : undefined);
			const applies = !options['dry-run'] && previews.length > 0;
			const accepted = applies ? tracker.use((db) => accept(db, previews, pushed, options), { create: true }) : [];
			const ids = accepted.map(({ id }) => id);
			// A new epic has no commits yet.
			const looks = !options['dry-run'] && (options.all || previews.some(({ kind }) => kind !== 'create'));
			const history = looks ? await import('../run/history.ts') : undefined;
			const landed = [
				...(applies && pushed.length > 0
					? await (await import('../ship/take-over.ts')).followPushed(tracker, process.env, pushed)
					: []),
				...((await history?.acceptLanded(tracker, process.env, options.all ? undefined : ids)) ?? []),
				...(looks ? tracker.use((db) => ids.flatMap((id) => takeUpLog(db, id))) : []),
			].map(cleanLine);
			const epics = landed.length > 0 ? tracker.use((db) => ids.map((id) => getEpic(db, id))) : accepted;
			const results = previews.map((preview, index) => ({
				summary: summarize(project, preview, epics[index]),
				epic: epics[index],
			}));
			if (json) {
				const objects = results.map(({ summary, epic }) => ({
					...summary,
					...(epic && { ...epic, epic_id: epic.id }),
					applied: applies,
				}));
				return printJson(options.all ? objects : objects.at(-1));
			}
			print(paragraphs(results.flatMap(({ summary, epic }) => resultParts(summary, epic))));
			if (landed.length > 0) note(landed);
			if (previews.length > 0) note(applies ? nextStep(epics) : 'Dry run: nothing was changed.');
		},
	}),
];

async function pushedPlans(tracker: Tracker, reference = ''): Promise<PushedPlan[]> {
	if (tracker.project.gitRoot === undefined || !/^e-[0-9a-f]{6}$/.test(reference)) return [];
	return (await import('../ship/take-over.ts')).findPushedPlans(tracker, process.env, reference);
}

function accept(db: Database, previews: Acceptance[], pushed: readonly PushedPlan[], options: ApplyOptions): Epic[] {
	return db.change(() => {
		const epics = applyAcceptances(db, previews, options);
		for (const { epicId, file, branch } of pushed) if (file.branch) writeBranch(db, epicId, branch);
		return epics.map(({ id }) => getEpic(db, id));
	});
}

async function landingSettings(project: Project): Promise<Acceptance['options']['landing']> {
	if (!existsSync(project.configFile)) return { pattern: undefined };
	const { loadUntrustedConfig } = await import('../project/config/load.ts');
	try {
		const { branch: pattern, verify: projectChecks } = loadUntrustedConfig(project);
		return { pattern, projectChecks };
	} catch {
		// A faulty configuration stops the run, and is no reason to refuse a plan.
		return { pattern: undefined };
	}
}

function onlyCandidate(db: Database): PlanFile {
	const drift = findDrift(db);
	if (!drift[0]) throw new FuelError('no_draft', 'No draft plan found. Use /draft-plan to create one first.');
	if (drift.length === 1) return drift[0].file;
	const lines = drift.map(({ file, state }) => `\n  ${projectPath(db.project, file.path)} (${driftWords[state]})`);
	const restore = drift.some(({ state }) => state === 'unknown') ? `\n${restoreHint}` : '';
	throw new FuelError('ambiguous_plan', `${drift.length} plans could be accepted:${lines.join('')}`, {
		hint: `Name one: \`fuel accept-plan FILE\`.${restore}`,
	});
}

function previewAll(db: Database, options: AcceptOptions, json: boolean): Acceptance[] {
	const drift = findDrift(db);
	const previews = previewRestore(db, drift, options);
	const left = drift.filter(({ state }) => state !== 'unknown').map(({ file }) => projectPath(db.project, file.path));
	if (json) return previews;
	if (previews.length === 0) note('Nothing to restore: every accepted plan is already in the database.');
	if (left.length > 0) note(`--all skips drafts and changed plans. Accept these by name: ${cleanLine(listSome(left))}`);
	return previews;
}

function resultParts(summary: AcceptanceSummary, epic: Epic | undefined): string[][] {
	const isUnchanged = !summary.changed && summary.changes.every(({ detail }) => detail === 'added by hand');
	if (isUnchanged)
		return [[`Nothing to accept: ${heading({ id: summary.epic_id ?? '', title: summary.title })} is up to date.`]];
	const outcome = epic
		? [`Accepted ${heading(epic)}: ${count(epic.tasks_total, 'task')}, ${cleanLine(epic.plan_file)}`]
		: [];
	return [acceptanceLines(summary), outcome];
}

function nextStep(epics: Epic[]): string[] {
	const held = epics.filter(({ status }) => status === 'paused').map(({ id }) => id);
	if (held.length > 0) return [`Paused. Release with \`fuel unpause ${held.join(' ')}\`.`];
	const hasWork = epics.some(({ tasks_done, tasks_total }) => tasks_done < tasks_total);
	return hasWork ? ['Run the next task with `fuel go`, or all of them with `fuel consume`.'] : [];
}
