// Puts a session and a front end together, for every command that opens a conversation.
import { openBrowser } from '../../review/browser.ts';
import type { ReviewOptions } from '../../review/review.ts';
import type { ReviewServer } from '../../review/server.ts';
import type { Ending } from '../../session/events.ts';
import type { HostOptions, PlanSessionOptions } from '../../session/options.ts';
import { PlanSession } from '../../session/plan-session.ts';
import { Chat } from '../../terminal/chat/chat.ts';
import type { FrontEnd } from '../../terminal/chat/front-end.ts';
import { helpText } from '../../terminal/chat/help.ts';
import { openLineByLine } from '../../terminal/chat/line-by-line.ts';
import { canChat } from '../../terminal/chat/opening.ts';
import { openInEditor } from '../../terminal/editor.ts';
import { endByHangUp, isTerminal, note } from '../../terminal/output.ts';
import { clean } from '../../terminal/text.ts';
import type { Tracker } from '../../tracker/tracker.ts';

export const signalCodes = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;

interface ConversationOptions
	extends Pick<PlanSessionOptions, 'cwd' | 'mode' | 'model' | 'web'>,
		Omit<HostOptions, 'commands' | 'edit' | 'isWatched'> {
	tracker: Tracker;
	json: boolean;
	/** What to ask before the first message. */
	opening?: string;
	/** A slash command to begin with. */
	firstCommand?: string;
	firstMessage?: { text: string; preamble?: string };
	/** Makes Ctrl+C keep what the planner wrote. */
	keepsOnInterrupt?: boolean;
}

/** A session with its terminal and its review page. */
export class ConversationCommand {
	readonly session: PlanSession;
	private readonly options: ConversationOptions;
	private frontEnd: FrontEnd | undefined;
	private server: Promise<ReviewServer> | undefined;
	/** False where nobody can be asked, so that a pipe answers nothing. */
	private readonly readsInput: boolean;
	private isEditing = false;
	private signalCode: number | undefined;

	constructor(options: ConversationOptions) {
		const { cwd, mode, model, json } = options;
		// A program that reads JSON is put no question that it does not know.
		const web = options.web || (json ? false : undefined);
		this.options = options;
		this.readsInput = !options.smallChange || (isTerminal('stdin') && !json);
		const commands = [
			{
				name: 'help',
				help: 'Show this list',
				isInstant: true,
				run: () => this.session.notice(helpText(this.session.commands)),
			},
			{
				name: 'review',
				help: 'Open the plan in your browser, to comment on it',
				isInstant: true,
				run: () => this.openPage(),
			},
		];
		this.session = new PlanSession(
			{ cwd, env: process.env, mode, model, web, isAttended: isTerminal('stdin') && this.readsInput },
			{ ...options, isWatched: !json, commands, edit: (path) => this.edit(path) },
		);
	}

	/** Takes the terminal, runs the session, and gives the exit code. */
	async hold(onInputEnd?: () => void): Promise<number> {
		const { session } = this;
		const { tracker, cwd, json, opening, firstCommand, firstMessage, smallChange } = this.options;
		const isFailure = (reason: Ending['reason']): boolean =>
			smallChange ? reason !== 'released' : reason === 'failed';
		const exitCode = (reason: Ending['reason']): number => this.signalCode ?? Number(isFailure(reason));
		const signal = (name: keyof typeof signalCodes): void => this.signal(name);
		const view = {
			session,
			project: tracker.project,
			opening,
			exitCode,
			signal,
			onInputEnd,
			readsInput: this.readsInput,
		};
		this.frontEnd = canChat(json) ? new Chat(view, cwd) : openLineByLine(view, json);

		for (const name of ['SIGHUP', 'SIGINT', 'SIGTERM'] as const) process.on(name, () => signal(name));
		endByHangUp();
		if (firstCommand) session.command(firstCommand);
		if (firstMessage) session.say(firstMessage.text, { attaches: true, preamble: firstMessage.preamble });
		try {
			return exitCode((await session.run()).reason);
		} finally {
			await this.frontEnd.close();
			await this.closePage();
		}
	}

	/** Gives the page's address. Only the first call loads and starts a server. */
	async servePage({ port, begin }: Pick<ReviewOptions, 'begin'> & { port?: number } = {}): Promise<string> {
		const { tracker, file, purpose } = this.options;
		this.server ??= import('../../review/server.ts').then(({ startReviewServer }) =>
			startReviewServer({ tracker, session: this.session, canApprove: purpose !== 'discuss', file, begin }, port),
		);
		return (await this.server).url;
	}

	/** Prints the comments that were never sent, so that the scrollback has them. */
	async closePage(): Promise<void> {
		const server = await this.server?.catch(() => undefined);
		this.server = undefined;
		const unsent = await server?.close();
		if (unsent) note(['These comments were not sent:', '', clean(unsent)]);
	}

	private async openPage(): Promise<void> {
		const url = await this.servePage();
		this.session.notice(`The review page is at ${url}`);
		if (!(await openBrowser(url, process.env))) this.session.notice('Open it in a browser on this machine.');
	}

	private async edit(path: string): Promise<void> {
		this.isEditing = true;
		try {
			await this.frontEnd?.lend(() => openInEditor(path));
		} finally {
			this.isEditing = false;
		}
	}

	private signal(name: keyof typeof signalCodes): void {
		// A Ctrl+C in the user's editor is the editor's.
		if (this.session.state().status.type === 'end' || (name === 'SIGINT' && this.isEditing)) return;
		this.signalCode = signalCodes[name];
		if (name === 'SIGINT') this.session.end({ reason: 'interrupted', discards: !this.options.keepsOnInterrupt });
		else this.session.end({ reason: 'terminated' });
	}
}
