// A conversation as the host of the review page.
import { FuelError } from '../system/errors.ts';
import type { Project } from '../project/project.ts';
import { prompt } from '../project/prompts.ts';
import type { SessionEvent } from '../session/events.ts';
import type { PlanSession } from '../session/plan-session.ts';
import { acceptedPlan, type Epic } from '../tracker/work/epics.ts';
import { readTracker, withTracker } from '../tracker/db/open.ts';
import type { HostEvent, ReviewHost, Revision } from './host.ts';
import { describeFailure } from './review.ts';

export interface Hosting {
	project: Project;
	session: PlanSession;
	canApprove: boolean;
	/** Throws if the plan can only be read just now. */
	requireOpen: (epic: Epic | undefined) => void;
	/** For a conversation that has not begun: calls `say` if it can begin, and throws if not. */
	begin?: (say: () => void) => Promise<void>;
}

export function sessionHost(hosting: Hosting): ReviewHost {
	const { project, session, canApprove } = hosting;
	let epic: Epic | undefined;
	const look: ReviewHost['look'] = (mode) => {
		session.refresh();
		const preview = session.preview(mode);
		epic = preview?.acceptance.epic;
		return {
			preview,
			revisions: [...(epic ? asAccepted(project, epic, session.revisions) : []), ...session.revisions],
		};
	};
	const requireOpen = (): void => {
		look();
		hosting.requireOpen(epic);
	};
	const obstacle = (): string | null => {
		try {
			hosting.requireOpen(epic);
			return null;
		} catch (error) {
			return describeFailure(error);
		}
	};
	return {
		look,
		status: () => ({
			isBusy: session.isBusy,
			question: session.question ?? null,
			obstacle: obstacle(),
			canApprove,
		}),
		subscribe: (listener) => session.subscribe((event) => listener(forPage(event))),
		async send(text) {
			requireOpen();
			const say = (): void => session.say(text, { preamble: prompt('review#preamble') });
			await (hosting.begin ? hosting.begin(say) : say());
		},
		answer(id, choices) {
			const { question } = session;
			// Fuel's own questions are the gate, which no choice from a list may pass.
			if (question?.id !== id || question.kind !== 'planner')
				throw new FuelError('no_question', 'That question is no longer open.');
			const text = choices.flatMap((index) => question.options[index]?.label ?? []).join(', ');
			session.answer(id, text);
			session.notice(`Answered on the review page: ${text}`);
			return { type: 'said', text, question: question.text };
		},
		approve(token, mode) {
			requireOpen();
			if (!canApprove) throw new FuelError('read_only', 'This conversation approves nothing.');
			session.approve(token, mode);
		},
	};
}

/** A plan that was accepted outside a conversation still has that text to compare with. */
function asAccepted(project: Project, epic: Epic, revisions: readonly Revision[]): Revision[] {
	const text = withTracker(readTracker(project), (tracker) => acceptedPlan(tracker, epic.id));
	const isKnown = revisions.some((revision) => revision.text === text);
	return isKnown ? [] : [{ number: 0, text, author: 'fuel', summary: 'as last accepted' }];
}

function forPage(event: SessionEvent): HostEvent {
	switch (event.type) {
		case 'text':
			return { type: 'reply', text: event.text };
		case 'reply':
			return { type: 'reply_ended' };
		case 'message':
			return { type: 'said', text: event.text };
		case 'error':
			return { type: 'notice', text: `${event.message} ${event.hint ?? ''}` };
		case 'end':
			return event.message ? { type: 'notice', text: event.message } : { type: 'changed' };
		default:
			return { type: 'changed' };
	}
}
