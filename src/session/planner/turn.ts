import type { Failure } from '../../agents/agent.ts';
import type { ClaudeEvent } from '../../agents/claude/turn.ts';
import { prompt } from '../../project/prompts.ts';
import type { Attachments } from './attachments.ts';
import { briefing, type Purpose } from './briefing.ts';
import type { Conversation } from '../conversation.ts';
import type { Planner } from './planner.ts';
import { shownAs } from '../shown.ts';

export interface Utterance extends Partial<Attachments> {
	from: 'user' | 'fuel';
	text: string;
}

const restarts: Partial<Record<Failure['kind'], string>> = {
	crashed: 'Claude Code stopped unexpectedly. Starting it again with the conversation so far.',
	too_long: 'The conversation is too long for the model. Starting again from the plan and the latest messages.',
};

/** One message and the planner's whole reply. A process that dies, or is full, is replaced once. */
export async function takeTurn(
	conversation: Conversation,
	planner: Planner,
	purpose: Purpose,
	utterance: Utterance,
): Promise<Failure | undefined> {
	const { dialogue, document } = conversation;
	const { from, text, files = [], images = [] } = utterance;
	let isEmpty = true;
	const onEvent = (event: ClaudeEvent): void => {
		if (event.type === 'tool' || (event.type === 'text_end' && event.text.trim() !== '')) isEmpty = false;
		if (event.type === 'message_start') conversation.isBehind = false;
		if (event.type === 'text_end') document.remember('planner', event.text);
		for (const shown of shownAs(conversation.project, event)) dialogue.emit(shown);
	};
	dialogue.emit({ type: 'working', label: 'Thinking' });
	for (let attempt = 1; ; attempt++) {
		document.refresh();
		let wasFresh = false;
		const { failure } = await planner.send((isFresh) => {
			wasFresh = isFresh;
			const parts = [
				...briefing(conversation, purpose, isFresh),
				...(attempt > 1 ? [prompt('planner-notes#restarted')] : []),
				...files,
				text,
			];
			if (attempt === 1) document.remember(from, text);
			return { text: parts.join('\n\n'), images };
		}, onEvent);
		const restart =
			failure && attempt === 1 && !(wasFresh && failure.kind === 'too_long') ? restarts[failure.kind] : undefined;
		if (isEmpty && !failure)
			dialogue.notice('The planner gave an empty reply. Send the message again, or put it another way.');
		if (!restart) return failure;
		dialogue.notice(restart);
	}
}
