import { projectPath } from '../project/project.ts';
import { openBrowser } from '../review/browser.ts';
import type { PlanSession } from '../session/plan-session.ts';
import { planAtHand } from '../session/draft/resume.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { cleanLine } from '../terminal/text.ts';
import type { planReview } from './catalog/review.ts';
import { prepareConversation } from './support/conversation.ts';
import type { Invocation } from './support/spec.ts';

const exitCodes = { SIGINT: 130, SIGTERM: 143 } as const;

export async function run({ args, options, project, cwd, json }: Invocation<typeof planReview>): Promise<number> {
	const file = planAtHand(project, args.plan, cwd);
	const name = projectPath(project, file.path);
	// Ctrl+C is how one stops a server, and must not take back the revisions that the page showed.
	const { session, page, hold } = prepareConversation({
		project,
		cwd,
		json,
		file,
		purpose: 'plan',
		model: options.model,
		startsLazily: true,
		keepsOnInterrupt: true,
	});

	// The review ends by a signal, unless the page has started the conversation, which then decides.
	let finish: (outcome: () => Promise<number>) => void = () => undefined;
	const outcome = new Promise<number>((resolve) => {
		finish = (next) => {
			finish = () => undefined;
			resolve(next());
		};
	});
	const converse = (): void => finish(() => hold(() => goOnWithoutInput(session)));
	const leave = async (code: number): Promise<number> => {
		session.terminate(code);
		await page.close();
		return code;
	};
	for (const [signal, code] of Object.entries(exitCodes)) process.on(signal, () => finish(() => leave(code)));
	session.subscribe(({ type }) => type === 'epic' && converse());

	const url = await page.serve({
		port: options.port,
		async begin(say) {
			await session.requirePlanner();
			say();
			converse();
		},
	});
	if (json) printJson({ type: 'review', url, plan_file: name });
	else {
		note(`Reviewing ${cleanLine(name)}. Ctrl+C ends the review.`);
		print(url);
	}
	if (!options['no-open'] && !(await openBrowser(url, process.env)) && !json)
		note('Open that address in a browser on this machine.');
	return outcome;
}

/** The page can still comment, answer the planner and approve. What only a terminal may allow is left undone. */
function goOnWithoutInput(session: PlanSession): void {
	const decline = (): void => {
		const { question } = session;
		if (question?.kind === 'transition' || question?.kind === 'quit') session.endInput();
		else if (question?.kind === 'read') session.answer(question.id);
	};
	session.subscribe(({ type }) => type === 'question' && setImmediate(decline));
	decline();
}
