// The gate between a plan and work: the mode, the preview, and the user's two answers.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { firstError } from '../../plan/check.ts';
import { errorsIn, type Finding, type Mode } from '../../plan/model.ts';
import { errorCode, FuelError } from '../../system/errors.ts';
import { prompt } from '../../project/prompts.ts';
import { count } from '../../system/words.ts';
import { applyAcceptance, requireAcceptable } from '../../tracker/accept/apply.ts';
import { type Acceptance, checkPlanFile, previewAcceptance } from '../../tracker/accept/preview.ts';
import { type AcceptanceSummary, summarize } from '../../tracker/accept/summary.ts';
import { type Epic, lookUpEpic, setEpicPaused } from '../../tracker/work/epics.ts';
import { openTracker, readTracker, withTracker } from '../../tracker/db/open.ts';
import { findingsText } from '../planner/briefing.ts';
import { type Conversation, type Outcome, wait } from '../conversation.ts';
import { chosenIn, feedbackIn, isYes, type NewQuestion } from '../dialogue.ts';
import { requirePaused } from '../draft/resume.ts';

export interface Preview {
	acceptance: Acceptance;
	summary: AcceptanceSummary;
	/** Names this text and this result. */
	token: string;
}

const modeChoices = [
	{ label: 'self-guided', description: 'One task that finds its own way, meeting one acceptance criterion at a time' },
	{ label: 'pre-planned', description: "The plan's tasks, run in dependency order and side by side where they can be" },
] as const;

export function checkDocument({ project, document: { file } }: Conversation): Finding[] {
	return file ? withTracker(readTracker(project), (tracker) => checkPlanFile(tracker, file)) : [];
}

export function epicOf({ project, document: { id } }: Conversation): Epic | undefined {
	return id === undefined ? undefined : withTracker(readTracker(project), (tracker) => lookUpEpic(tracker, id));
}

/** Moves to the state that a conversation rests in between questions. */
export function settleState(conversation: Conversation): void {
	const { states, document } = conversation;
	if (epicOf(conversation)) states.moveTo('refining_after_epic');
	else if (document.file) states.moveTo('refining');
}

/** Undefined while there is no plan. */
export function previewDocument({ project, document }: Conversation, mode?: Mode): Preview | undefined {
	const { file, id, history, hasPlan } = document;
	if (!file || !hasPlan) return undefined;
	const options = { mode: mode ?? (id === undefined ? history.mode : undefined) };
	const acceptance = withTracker(readTracker(project), (tracker) => previewAcceptance(tracker, file, options));
	const summary = summarize(project, acceptance);
	return {
		acceptance,
		summary,
		token: createHash('sha256').update(file.bytes).update(JSON.stringify(summary)).digest('hex'),
	};
}

/** The user's yes to one preview. Creates the epic, paused, or applies the changes to it. */
export function approvePreview(conversation: Conversation, token: string, mode?: Mode): Epic {
	const { project, document, dialogue, notes } = conversation;
	document.refresh();
	const preview = previewDocument(conversation, mode);
	if (preview?.token !== token)
		throw new FuelError('stale_preview', 'The plan changed since the preview.', { hint: 'Look at it again.' });
	requireAcceptable(preview.acceptance);
	requirePaused(preview.acceptance.epic);
	const created = preview.acceptance.kind !== 'update';
	const epic = withTracker(openTracker(project), (tracker) =>
		applyAcceptance(tracker, preview.acceptance, { paused: created }),
	);
	const note = prompt(`planner-notes#${created ? 'created' : 'applied'}`, { id: epic.id });
	notes.push(note);
	document.remember('fuel', note);
	document.followAccepted(epic.id, join(project.root, epic.plan_file));
	dialogue.emit({ type: 'epic', epic, created });
	return epic;
}

/** From a proposal, or /approve, to the second answer. */
export async function runApproval(conversation: Conversation): Promise<Outcome> {
	const { document, dialogue, states } = conversation;
	document.refresh();
	const isModeOpen = document.hasPlan && document.id === undefined && document.history.mode === undefined;
	if (isModeOpen && !firstError(checkDocument(conversation))) {
		const outcome = await askMode(conversation);
		if (outcome) return outcome;
	}
	for (let isAgain = false; ; isAgain = true) {
		const preview = previewDocument(conversation);
		if (!preview)
			throw new FuelError('no_plan', 'There is no plan to approve yet.', {
				hint: 'Describe what you would like to build.',
			});
		const { summary, token } = preview;
		if (firstError(summary.findings)) return sendBack(conversation, summary);
		if (!summary.changed) {
			settleState(conversation);
			return askTransition(conversation);
		}
		requirePaused(preview.acceptance.epic);

		if (isAgain) dialogue.notice('The plan changed since the preview, so here it is again.');
		states.moveTo('ready_to_create');
		dialogue.emit({ type: 'preview', preview: summary });
		const answer = await dialogue.ask(firstQuestion(summary));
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

export async function askTransition(conversation: Conversation): Promise<Outcome> {
	const { project, dialogue, states } = conversation;
	const epic = epicOf(conversation);
	if (!epic?.paused) return epic ? { next: 'released' } : wait;
	states.moveTo('awaiting_transition');
	const answer = await dialogue.ask({
		kind: 'transition',
		text: 'Move to execution? This releases the epic to `fuel consume`.',
	});
	if (!isYes(answer)) return declined(conversation, answer, `${epic.id} stays paused.`);
	withTracker(openTracker(project), (tracker) => setEpicPaused(tracker, epic.id, false));
	return { next: 'released' };
}

/** Gives an outcome unless the mode was chosen. */
async function askMode(conversation: Conversation): Promise<Outcome | undefined> {
	const { document, dialogue, states } = conversation;
	const recommended = modeChoices.findIndex(({ label }) => label === document.file?.plan.mode);
	const question: NewQuestion = {
		kind: 'mode',
		text: 'Should this be self-guided or pre-planned?',
		options: [...modeChoices],
		recommended,
	};
	states.moveTo('choosing_mode');
	for (;;) {
		const answer = await dialogue.ask(question);
		if (answer === undefined) return wait;
		const mode = modeChoices[chosenIn(answer, question)?.[0] ?? -1]?.label;
		if (mode) {
			chooseMode(conversation, mode);
			return undefined;
		}
		if (feedbackIn(answer) && !/^\d+$/.test(answer)) return declined(conversation, answer, '');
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

function sendBack({ dialogue }: Conversation, { plan_file, findings, mode }: AcceptanceSummary): Outcome {
	const errors = errorsIn(findings);
	dialogue.emit({ type: 'findings', plan_file, findings: errors });
	dialogue.notice('The plan cannot be approved like this, so it goes back to the planner.');
	return {
		next: 'tell',
		from: 'fuel',
		text: prompt('planner-notes#sent-back', { mode, findings: findingsText(errors) }),
	};
}

function declined({ dialogue, notes }: Conversation, answer: string | undefined, result: string): Outcome {
	if (answer === undefined) return wait;
	notes.push(prompt('planner-notes#declined', { result }).trim());
	const feedback = feedbackIn(answer);
	if (feedback) return { next: 'tell', from: 'user', text: feedback };
	dialogue.notice(`${result} Say what should change, or type /approve when you are ready.`);
	return wait;
}
