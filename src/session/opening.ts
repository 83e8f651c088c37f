import { epicIdOf } from '../plan/store.ts';
import { projectPath } from '../project/project.ts';
import { conversationFile } from '../tracker/accept/plan-file.ts';
import { checkDocument } from './approval/approval.ts';
import type { Conversation } from './conversation.ts';
import type { Dialogue } from './dialogue.ts';
import { PlanDocument } from './draft/document.ts';
import { type Revision, readHistory } from './draft/history.ts';
import type { SessionOptions } from './options.ts';
import { StateMachine } from './states.ts';

/** A conversation with what was stored of it, and what the user should be told first. */
export function openConversation(
	{ project, file, notices: given = [] }: SessionOptions,
	dialogue: Dialogue,
): { conversation: Conversation; notices: string[] } {
	const notices = [...given];
	const history =
		file &&
		readHistory(conversationFile(project, epicIdOf(file) ?? file.path), (kept) => {
			notices.push(`The earlier conversation could not be read, and was kept as ${projectPath(project, kept)}.`);
		});
	const document = new PlanDocument(project, file, history, {
		onRevision: (revision) => announce(conversation, revision),
		onUnstored: ({ code, message, hint }) =>
			dialogue.error({ code, message: `The conversation could not be stored for resuming. ${message}`, hint }),
	});
	const states = new StateMachine((state) => dialogue.emit({ type: 'state', state }));
	const conversation: Conversation = {
		project,
		dialogue,
		document,
		states,
		notes: [],
		seen: document.text,
		isBehind: false,
		proposal: undefined,
	};
	return { conversation, notices };
}

function announce(conversation: Conversation, { number, author, summary }: Revision): void {
	const { states, document, dialogue } = conversation;
	if (states.current === 'planning') states.moveTo('refining');
	const findings = document.hasPlan ? checkDocument(conversation) : [];
	dialogue.emit({ type: 'revision', number, author, summary, plan_file: document.name, findings });
}
