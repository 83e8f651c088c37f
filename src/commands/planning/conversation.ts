// Puts a session and a front end together, for every command that opens a conversation.
import type { Mode } from '../../plan/model.ts';
import type { PlanFile } from '../../plan/store.ts';
import type { Project } from '../../project/project.ts';
import type { Purpose } from '../../session/planner/briefing.ts';
import type { SessionOptions } from '../../session/options.ts';
import { PlanSession } from '../../session/plan-session.ts';
import { plannerSettings } from '../../session/planner/planner.ts';
import { Chat } from '../../terminal/chat/chat.ts';
import type { FrontEnd } from '../../terminal/chat/front-end.ts';
import { openLineByLine } from '../../terminal/chat/line-by-line.ts';
import { canChat } from '../../terminal/chat/opening.ts';
import { openInEditor } from '../../terminal/editor.ts';
import { isTerminal } from '../../terminal/output.ts';
import { ReviewPage } from './review-page.ts';

export interface ConversationOptions extends Pick<SessionOptions, 'startsLazily' | 'keepsOnInterrupt'> {
	project: Project;
	cwd: string;
	json: boolean;
	purpose: Purpose;
	model: string | undefined;
	file?: PlanFile;
	mode?: Mode;
	/** What to ask before the first message. */
	opening?: string;
	notices?: string[];
	/** A slash command to begin with. */
	firstCommand?: string;
	firstMessage?: { text: string; preamble?: string };
}

interface PreparedConversation {
	session: PlanSession;
	page: ReviewPage;
	/** Takes the terminal, runs the session, and gives the exit code. */
	hold: (onInputEnd?: () => void) => Promise<number>;
}

/** Gives the exit code. */
export function holdConversation(options: ConversationOptions): Promise<number> {
	return prepareConversation(options).hold();
}

export function prepareConversation({
	json,
	model,
	opening,
	firstCommand,
	firstMessage,
	...options
}: ConversationOptions): PreparedConversation {
	const { project, cwd } = options;
	const settings = plannerSettings(project, model);
	let frontEnd: FrontEnd | undefined;
	let isEditing = false;
	const edit = async (path: string): Promise<void> => {
		isEditing = true;
		await frontEnd
			?.lend(() => openInEditor(path))
			.finally(() => {
				isEditing = false;
			});
	};
	const session = new PlanSession({ ...options, settings, edit, isAttended: isTerminal('stdin') });
	const page = new ReviewPage(session, options);
	session.commands.splice(-2, 0, page.command);

	async function hold(onInputEnd?: () => void): Promise<number> {
		const view = { session, project, model: settings.model, opening, onInputEnd };
		frontEnd = canChat(json) ? new Chat(view, cwd) : openLineByLine(view, json);

		// A Ctrl+C in the user's editor is the editor's.
		process.on('SIGINT', () => isEditing || session.interrupt());
		process.on('SIGHUP', () => session.terminate(129));
		process.on('SIGTERM', () => session.terminate(143));
		// Node aborts on its way out when it cannot restore a terminal that has gone, which ending by the signal avoids.
		process.once(
			'exit',
			(code) =>
				code === 129 &&
				process.platform !== 'win32' &&
				process.removeAllListeners('SIGHUP').kill(process.pid, 'SIGHUP'),
		);
		if (firstCommand) session.submit(firstCommand);
		if (firstMessage) session.say(firstMessage.text, { isTyped: true, preamble: firstMessage.preamble });
		try {
			return (await session.run()).exit_code;
		} finally {
			await frontEnd.close();
			await page.close();
		}
	}
	return { session, page, hold };
}
