// What becomes of the plan when a conversation ends.
import { errorMessage, explainError } from '../system/errors.ts';
import { epicOf } from './approval/approval.ts';
import type { Purpose } from './planner/briefing.ts';
import type { Conversation } from './conversation.ts';
import { chosenIn, type NewQuestion } from './dialogue.ts';
import type { Ending } from './events.ts';

const quitQuestion: NewQuestion = {
	kind: 'quit',
	text: 'What should happen to the draft?',
	options: [
		{ label: 'Keep', description: 'Resume it later' },
		{ label: 'Discard', description: 'Drop what the planner wrote since you last saved or edited it' },
	],
	recommended: 0,
};

/** With no answer the draft is kept. Undefined when the user went on to something else instead. */
export async function askToKeep(conversation: Conversation, purpose: Purpose): Promise<boolean | undefined> {
	const { document, dialogue } = conversation;
	try {
		document.refresh();
	} catch (error) {
		// A file that cannot be read is the user's doing, and must not hold them here.
		dialogue.error(explained(error));
		return true;
	}
	while (purpose === 'plan' && document.differsFromKept && !epicOf(conversation)) {
		const answer = await dialogue.ask(quitQuestion);
		if (answer === undefined) return dialogue.isInputOver ? true : undefined;
		const [choice] = chosenIn(answer.replace(/^(save|k)$/i, 'keep').replace(/^d$/i, 'discard'), quitQuestion) ?? [];
		if (choice !== undefined) return choice === 0;
		dialogue.notice('Answer keep or discard.');
	}
	return true;
}

/** Never throws: a conversation ends even if its files cannot be written. */
export function leave(
	conversation: Conversation,
	purpose: Purpose,
	reason: Ending['reason'],
	keepsDraft: boolean,
): Omit<Ending, 'reason' | 'exit_code'> {
	const { document, dialogue } = conversation;
	let left = { message: '', remains: document.hasPlan };
	try {
		left = leavePlan(conversation, purpose, keepsDraft);
	} catch (error) {
		dialogue.error(explained(error));
	}
	const message = reason === 'released' ? 'Planning complete! Run `fuel consume` to begin execution' : left.message;
	return { message, epic_id: document.id ?? null, plan_file: left.remains ? document.name : null };
}

function explained(error: unknown): { code: string; message: string; hint?: string } {
	return explainError(error) ?? { code: 'internal', message: errorMessage(error) };
}

/** Keeps or drops the plan, and gives the words for what was done. An epic's plan is always kept. */
function leavePlan(
	conversation: Conversation,
	purpose: Purpose,
	keepsDraft: boolean,
): { message: string; remains: boolean } {
	const { document, dialogue } = conversation;
	// It may have been accepted, renamed or deleted since the last message.
	if (!keepsDraft) document.refresh();
	const epic = epicOf(conversation);
	if (keepsDraft || epic || purpose === 'discuss') {
		document.store();
		if (purpose === 'discuss' || !document.hasPlan) return { message: '', remains: document.hasPlan };
		if (!epic) return { message: `The draft is kept. Resume it with \`fuel plan ${document.name}\`.`, remains: true };
		return {
			message: epic.paused ? `${epic.id} stays paused. Resume it with \`fuel plan ${epic.id}\`.` : '',
			remains: true,
		};
	}
	document.keepIfShared();
	const dropsText = document.differsFromKept;
	if (dropsText) dialogue.emit({ type: 'discarded', markdown: document.text });
	if (!document.discard())
		return {
			message: dropsText ? 'The draft above was discarded. Nothing was saved.' : 'Nothing was saved.',
			remains: false,
		};
	const state = dropsText
		? "The planner's later changes were discarded, and the draft is as you last had it."
		: 'The draft is as you last had it.';
	return { message: `${state} Resume it with \`fuel plan ${document.name}\`.`, remains: true };
}
