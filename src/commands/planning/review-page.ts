// The review page of one conversation. Its server is loaded only when the page is asked for.
import type { PlanFile } from '../../plan/store.ts';
import type { Project } from '../../project/project.ts';
import { openBrowser } from '../../review/browser.ts';
import type { ReviewServer } from '../../review/server.ts';
import type { Hosting } from '../../review/session-host.ts';
import type { Purpose } from '../../session/planner/briefing.ts';
import type { PlanSession } from '../../session/plan-session.ts';
import { requireOwnPlan, requirePaused } from '../../session/draft/resume.ts';
import type { SlashCommand } from '../../session/slash-commands.ts';
import { note } from '../../terminal/output.ts';
import { clean } from '../../terminal/text.ts';

export class ReviewPage {
	readonly command: SlashCommand = {
		name: 'review',
		help: 'Open the plan in your browser, to comment on it',
		isInstant: true,
		run: () => this.announce(),
	};
	private readonly hosting: Hosting;
	private server: Promise<ReviewServer> | undefined;

	constructor(
		session: PlanSession,
		{ project, purpose, file }: { project: Project; purpose: Purpose; file?: PlanFile },
	) {
		const requireOpen: Hosting['requireOpen'] = (epic) => {
			if (purpose !== 'plan') return;
			if (file) requireOwnPlan(project, file);
			requirePaused(epic);
		};
		this.hosting = { project, session, canApprove: purpose === 'plan', requireOpen };
	}

	/** Gives the address. Only the first call starts a server. */
	async serve({ port, begin }: Pick<Hosting, 'begin'> & { port?: number } = {}): Promise<string> {
		this.server ??= import('../../review/server.ts').then(({ startReviewServer }) =>
			startReviewServer({ ...this.hosting, begin }, port),
		);
		return (await this.server).url;
	}

	/** Prints the comments that were never sent, so that the scrollback has them. */
	async close(): Promise<void> {
		const server = await this.server?.catch(() => undefined);
		this.server = undefined;
		const unsent = await server?.close();
		if (unsent) note(['These comments were not sent:', '', clean(unsent)]);
	}

	private async announce(): Promise<void> {
		const { session } = this.hosting;
		const url = await this.serve();
		session.notice(`The review page is at ${url}`);
		if (!(await openBrowser(url, process.env))) session.notice('Open it in a browser on this machine.');
	}
}
