// The gate between a plan and work: the mode, the preview, and the user's two answers.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { firstError } from '../../plan/check.ts';
import { errorsIn, type Mode } from '../../plan/model.ts';
import { errorCode, FuelError } from '../../system/errors.ts';
import { loadUntrustedConfig } from '../../project/config/load.ts';
import { prompt } from '../../project/prompts.ts';
import { suggestedCheck, type TrialOutcome } from '../../proof/trial.ts';
import { count } from '../../system/words.ts';
import { applyAcceptance, requireAcceptable } from '../../tracker/accept/apply.ts';
import { type Acceptance, previewAcceptance } from '../../tracker/accept/preview.ts';
import { type AcceptanceSummary, summarize } from '../../tracker/accept/summary.ts';
import { type Epic, lookUpEpic, setEpicPaused } from '../../tracker/work/epics.ts';
import { findingsText } from '../planner/briefing.ts';
import type { Conversation, Next } from '../conversation.ts';
import { isYes, type NewQuestion } from '../dialogue.ts';
import type { Answer } from '../events.ts';
import { isAtRest, requireAtRest } from '../draft/resume.ts';

export interface Preview {
	acceptance: Acceptance;
	summary: AcceptanceSummary;
	/** Names this text and this result. */
	token: string;
	/** For each of the summary's commands: null, or how /try found it. */
	tried: (TrialOutcome | null)[];
}

const modeChoices = [
	{
		label: 'self-guided',
		description: 'One task that works through the acceptance criteria and chooses its own steps',
	},
	{ label: 'pre-planned', description: "The plan's tasks, run in dependency order, in parallel where possible" },
] as const;

const runQuestion: NewQuestion = { kind: 'create', text: 'Run it now?' };

export function refreshEpic(conversation: Conversation): Epic | undefined {
	const {
		tracker,
		document: { id },
	} = conversation;
	conversation.epic = id === undefined ? undefined : tracker.use((db) => lookUpEpic(db, id));
	return conversation.epic;
}

/** Undefined while there is no plan. */
export function previewDocument(
	{ project, tracker, document, stored, tried }: Conversation,
	mode?: Mode,
): Preview | undefined {
	const { file, id, hasPlan } = document;
	if (!file || !hasPlan) return undefined;
	const { branch: pattern, verify: projectChecks } = loadUntrustedConfig(project);
	const options = {
		mode: mode ?? (id === undefined ? stored.mode : undefined),
		landing: { pattern, projectChecks },
	};
	const acceptance = tracker.use((db) => previewAcceptance(db, file, options));
	const summary = summarize(project, acceptance);
	return {
		acceptance,
		summary,
		token: createHash('sha256').update(file.bytes).update(JSON.stringify(summary)).digest('hex'),
		tried: summary.verify.map(({ command }) => tried.get(command) ?? null),
	};
}

/** The user's yes to one preview. Creates the epic, paused, or applies the changes to it. */
export function approvePreview(conversation: Conversation, token: string, mode?: Mode): Epic {
	const { project, tracker, document, stored, dialogue, notes } = conversation;
	document.refresh();
	const preview = previewDocument(conversation, mode);
	if (preview?.token !== token)
		throw new FuelError('stale_preview', 'The plan changed since the preview.', {
			hint: 'Review the new version, then approve it.',
		});
	requireAcceptable(preview.acceptance);
	requireAtRest(preview.acceptance.epic);
	const created = preview.acceptance.kind !== 'update';
	// New work in a finished epic needs the second yes too.
	const { added, updated } = preview.acceptance;
	const paused = !conversation.smallChange && (created || added.length > 0 || updated.some(({ reopens }) => reopens));
	const epic = tracker.use((db) => applyAcceptance(db, preview.acceptance, { paused }), { create: true });
	const note = prompt(`planner-notes#${created ? 'created' : 'applied'}`, { id: epic.id });
	notes.push(note);
	stored.remember('fuel', note);
	document.followAccepted(epic.id, join(project.root, epic.plan_file));
	conversation.epic = epic;
	dialogue.emit({ type: 'epic', epic, created });
	return epic;
}

/** From a proposal, or /approve, to the second answer. */
export async function runApproval(conversation: Conversation): Promise<Next> {
	const { project, document, stored, dialogue } = conversation;
	document.refresh();
	const isModeOpen = document.hasPlan && document.id === undefined && stored.mode === undefined;
	if (isModeOpen && !firstError(document.check())) {
		const answer = await askMode(conversation);
		const mode = modeChoices[answer?.choices?.[0] ?? -1]?.label;
		if (!mode) return declined(conversation, answer, '');
		chooseMode(conversation, mode);
	}
	for (let isAgain = false; ; isAgain = true) {
		const preview = previewDocument(conversation);
		if (!preview)
			throw new FuelError('no_plan', 'There is no plan to approve yet.', {
				hint: 'Describe what you would like to build.',
			});
		const { summary, token, tried } = preview;
		if (firstError(summary.findings)) return sendBack(conversation, summary);
		if (!summary.changed) return askTransition(conversation);
		requireAtRest(preview.acceptance.epic);

		if (isAgain) dialogue.notice('The plan changed since the preview, so here it is again.');
		const suggested_verify = suggestedCheck(project.root, loadUntrustedConfig(project), conversation.env);
		dialogue.emit({ type: 'preview', preview: summary, tried, suggested_verify });
		const { smallChange } = conversation;
		if (smallChange && !smallChange.isApproved && !conversation.isAttended)
			dialogue.notice('Nobody can be asked here, so nothing runs. With --yes, `fuel do` runs its plan without asking.');
		const question = smallChange ? runQuestion : firstQuestion(summary);
		const answer = smallChange?.isApproved ? { yes: true } : await dialogue.ask(question);
		if (!isYes(answer))
			return declined(
				conversation,
				answer,
				summary.kind === 'update' ? 'The epic was not changed.' : 'Nothing was created.',
			);
		try {
			approvePreview(conversation, token);
			return await askTransition(conversation);
		} catch (error) {
			if (errorCode(error) !== 'stale_preview') throw error;
		}
	}
}

export async function askTransition(conversation: Conversation): Promise<Next> {
	const { tracker, dialogue } = conversation;
	const epic = refreshEpic(conversation);
	if (!isAtRest(epic)) return 'released';
	if (epic?.paused === false) dialogue.notice(`${epic.id} is finished, and the plan adds no work to it.`);
	if (!epic?.paused) return undefined;
	const answer = await dialogue.ask({
		kind: 'transition',
		text: 'Move to execution? This releases the epic to `fuel consume`.',
	});
	if (!isYes(answer)) {
		const fate = refreshEpic(conversation)?.paused === false ? 'has been unpaused elsewhere' : 'stays paused';
		return declined(conversation, answer, `${epic.id} ${fate}.`);
	}
	tracker.use((db) => setEpicPaused(db, epic.id, false));
	return 'released';
}

/** Throws unless the user says yes. */
export async function askToPause(conversation: Conversation): Promise<void> {
	const { tracker, dialogue, epic } = conversation;
	if (!epic) return;
	const text = `${epic.id} is not paused. Pause it, so that no further task starts while you plan?`;
	if (!isYes(await dialogue.ask({ kind: 'pause', text }))) return requireAtRest(epic);
	conversation.epic = tracker.use((db) => setEpicPaused(db, epic.id, true));
	return dialogue.notice(`Paused ${epic.id}. /approve releases it again.`);
}

/** Gives a choice or the user's own words, unless it was dismissed. */
async function askMode({ document, dialogue }: Conversation): Promise<Answer | undefined> {
	const recommended = modeChoices.findIndex(({ label }) => label === document.file?.plan.mode);
	const text = 'Should this be self-guided or pre-planned?';
	for (;;) {
		const answer = await dialogue.ask({ kind: 'mode', text, options: [...modeChoices], recommended });
		if (!answer || answer.text || answer.choices?.length) return answer;
		dialogue.notice('Answer 1 or 2, or say what should change in the plan.');
	}
}

export function chooseMode({ document, notes }: Conversation, mode: Mode): void {
	document.refresh();
	document.setMode(mode);
	notes.push(prompt('planner-notes#mode', { mode }));
}

function firstQuestion({ kind, epic_id, mode, changes }: AcceptanceSummary): NewQuestion {
	if (kind === 'update') return { kind: 'apply', text: `Apply these changes to ${epic_id}?` };
	return {
		kind: 'create',
		text: `Create this epic, paused, with ${mode === 'self-guided' ? 'its one task' : count(changes.length, 'task')}?`,
	};
}

function sendBack({ dialogue }: Conversation, { plan_file, findings, mode }: AcceptanceSummary): Next {
	const errors = errorsIn(findings);
	dialogue.emit({ type: 'findings', plan_file, findings: errors });
	dialogue.notice('The plan has errors, so Fuel is sending it back to the planner.');
	return {
		from: 'fuel',
		text: prompt('planner-notes#sent-back', { mode, findings: findingsText(errors) }),
	};
}

function declined({ dialogue, notes }: Conversation, answer: Answer | undefined, result: string): Next {
	if (answer === undefined) return undefined;
	notes.push(prompt('planner-notes#declined', { result }).trim());
	if (answer.text) return { from: 'user', text: answer.text };
	dialogue.notice(`${result} Say what should change, or type /approve when you are ready.`);
	return undefined;
}
