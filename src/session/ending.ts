// What becomes of the plan when a conversation ends.
import { errorMessage, explainError } from '../system/errors.ts';
import { refreshEpic } from './approval/approval.ts';
import type { Conversation } from './conversation.ts';
import type { NewQuestion } from './dialogue.ts';
import type { Ending } from './events.ts';

const quitQuestion: NewQuestion = {
	kind: 'quit',
	text: 'What should happen to the draft?',
	options: [
		{ label: 'Keep', description: 'Resume it later' },
		{ label: 'Discard', description: "Undo the planner's changes since you last saved or edited it" },
	],
	recommended: 0,
};

/** With no answer the draft is kept. Undefined when the user went on to something else instead. */
export async function askToKeep(conversation: Conversation): Promise<boolean | undefined> {
	const { document, dialogue, purpose } = conversation;
	try {
		document.refresh();
	} catch (error) {
		// A file that cannot be read is the user's doing, and must not hold them here.
		dialogue.error(explained(error));
		return true;
	}
	while (purpose === 'plan' && document.differsFromKept && !refreshEpic(conversation)) {
		const answer = await dialogue.ask(quitQuestion);
		if (answer === undefined) return dialogue.isInputOver ? true : undefined;
		const [choice] = answer.choices ?? [];
		if (choice !== undefined) return choice === 0;
		dialogue.notice('Answer keep or discard.');
	}
	return true;
}

/** Never throws: a conversation ends even if its files cannot be written. */
export function keepOrDiscard(conversation: Conversation, reason: Ending['reason'], keepsDraft: boolean): Ending {
	const { document, dialogue } = conversation;
	let left = { message: '', remains: document.hasPlan };
	try {
		left = settlePlan(conversation, keepsDraft);
	} catch (error) {
		dialogue.error(explained(error));
	}
	const released = conversation.smallChange ? '' : 'Planning complete! Run `fuel consume` to begin execution';
	const message = reason === 'released' ? released : left.message;
	return { reason, message, epic_id: document.id ?? null, plan_file: left.remains ? document.name : null };
}

function explained(error: unknown): { code: string; message: string; hint?: string } {
	return explainError(error) ?? { code: 'internal', message: errorMessage(error) };
}

/** Keeps or drops the plan, and gives the words for what was done. An epic's plan is always kept. */
function settlePlan(conversation: Conversation, keepsDraft: boolean): { message: string; remains: boolean } {
	const { document, stored, dialogue, purpose } = conversation;
	// It may have been accepted, renamed or deleted since the last message.
	if (!keepsDraft) document.refresh();
	const epic = refreshEpic(conversation);
	if (keepsDraft || epic || purpose === 'discuss') {
		document.store();
		if (purpose === 'discuss' || !document.hasPlan) return { message: '', remains: document.hasPlan };
		if (!epic) return { message: `The draft is kept. Resume it with \`fuel plan ${document.name}\`.`, remains: true };
		return {
			message: epic.paused ? `${epic.id} stays paused. Resume it with \`fuel plan ${epic.id}\`.` : '',
			remains: true,
		};
	}
	// Then it is not this conversation's to discard.
	if (stored.isShared) document.keep();
	const dropsText = document.differsFromKept;
	if (dropsText) dialogue.emit({ type: 'discarded', markdown: document.text });
	if (!document.discard())
		return {
			message: dropsText ? 'The draft above was discarded. Nothing was saved.' : 'Nothing was saved.',
			remains: false,
		};
	const state = dropsText
		? "The planner's later changes were discarded, and the draft is back to your last version."
		: 'The draft is kept as you left it.';
	return { message: `${state} Resume it with \`fuel plan ${document.name}\`.`, remains: true };
}
