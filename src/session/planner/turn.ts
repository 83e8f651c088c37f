import type { Failure } from '../../agents/agent.ts';
import type { ImageBlock } from '../../agents/claude/content.ts';
import { prompt } from '../../project/prompts.ts';
import type { Entry } from '../draft/stored-conversation.ts';
import { type AttachedImage, collectAttachments } from './attachments.ts';
import { briefing } from './briefing.ts';
import type { Conversation } from '../conversation.ts';
import type { Planner, PlannerEvent } from './planner.ts';
import { sessionEventsOf } from './activity.ts';

export interface Utterance {
	from: 'user' | 'fuel';
	text: string;
	/** Goes before the text. */
	preamble?: string;
	/** Whether the files that the text names go along. */
	attaches?: boolean;
}

const restarts: Partial<Record<Failure['kind'], string>> = {
	crashed: 'Claude Code stopped unexpectedly. Starting it again with the conversation so far.',
	too_long: 'The conversation is too long for the model. Starting again from the plan and the latest messages.',
};

/** One message and the planner's whole reply. A process that dies, or is full, is replaced once. */
export async function takeTurn(
	conversation: Conversation,
	planner: Planner,
	utterance: Utterance,
): Promise<Failure | undefined> {
	const { project, cwd, dialogue, document, stored } = conversation;
	const { from, text, preamble, attaches } = utterance;
	// Taken once, so that a process that replaces another hears them too.
	const notes = conversation.notes.splice(0);
	const { files, images, reports } = collectAttachments(project, planner.rules, cwd, attaches ? text : '');
	for (const report of reports) dialogue.emit({ type: 'activity', text: report });
	stored.addImages(images);
	const planBefore = document.text;
	let said: Entry | undefined;
	let isEmpty = true;
	const onEvent = (event: PlannerEvent): void => {
		if (event.type === 'tool' || (event.type === 'text_end' && event.text.trim() !== '')) isEmpty = false;
		if (event.type === 'message_start') conversation.isBehind = false;
		if (event.type === 'text_end') stored.remember('planner', event.text);
		for (const seen of sessionEventsOf(project, planner.rules, event)) dialogue.emit(seen);
	};
	dialogue.emit({ type: 'working', label: 'Thinking' });
	for (let attempt = 1; ; attempt++) {
		document.refresh();
		let wasFresh = false;
		const { failure } = await planner.send((isFresh) => {
			wasFresh = isFresh;
			const knows = isFresh ? (planner.memory?.isResuming ? 'transcript' : 'nothing') : 'all';
			if (knows === 'nothing' && attempt === 1 && planner.memory && stored.transcript)
				dialogue.notice('The planner starts again from the plan and the latest messages, without what it read.');
			const parts = [
				...briefing(conversation, knows, notes),
				...(attempt > 1 ? [prompt('planner-notes#restarted')] : []),
				...files,
				...(preamble ? [preamble] : []),
				text,
			];
			said ??= stored.remember(from, text, preamble ? { preamble } : {});
			return { text: parts.join('\n\n'), images: images.map(toBlock) };
		}, onEvent);
		const restart =
			failure && attempt === 1 && !(wasFresh && failure.kind === 'too_long') ? restarts[failure.kind] : undefined;
		if (isEmpty && !failure)
			dialogue.notice('The planner gave an empty reply. Send the message again, or put it another way.');
		if (said && !failure && document.hasPlan && document.text === planBefore) said.keptPlan = true;
		if (!restart) return failure;
		dialogue.notice(restart);
	}
}

function toBlock({ type, bytes }: AttachedImage): ImageBlock {
	return { type: 'image', source: { type: 'base64', media_type: type, data: bytes.toString('base64') } };
}
