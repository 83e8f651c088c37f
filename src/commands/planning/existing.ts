import { epicIdOf, type PlanFile } from '../../plan/store.ts';
import { isInside, projectPath, refuseInsideRun } from '../../project/project.ts';
import { openBrowser } from '../../review/browser.ts';
import { planAtHand, requireOwnPlan } from '../../session/draft/resume.ts';
import type { PlanSession } from '../../session/plan-session.ts';
import { critiquePlan } from '../../session/planner/critique.ts';
import { plannerSettings } from '../../session/planner/settings.ts';
import { eventLines } from '../../terminal/chat/event-lines.ts';
import { canChat } from '../../terminal/chat/opening.ts';
import { critiqueLines } from '../../terminal/plans/critique.ts';
import { note, print, printJson } from '../../terminal/output.ts';
import { cleanLine } from '../../terminal/text.ts';
import { storedUserWords } from '../../tracker/plans/user-words.ts';
import { lookUpEpic } from '../../tracker/work/epics.ts';
import { bringBack, findKnownPlan } from '../../tracker/plans/files.ts';
import type { Tracker } from '../../tracker/tracker.ts';
import { command } from '../cli/command.ts';
import { message, model, web } from '../options.ts';
import { ConversationCommand, signalCodes } from './conversation.ts';

export const group = 'Plan';

export const commands = [
	command({
		name: 'plan discuss',
		summary: 'Discuss a plan with Claude, which can propose operations on it',
		args: { plan: { complete: 'plan' } },
		options: { message, model, web },
		examples: ['fuel plan discuss 2', 'fuel plan discuss search -m "What is missing?"'],
		writes: true,
		run({ args, options, tracker, project, cwd, json }) {
			const file = requireOwnPlan(project, bringBack(tracker.use((db) => findKnownPlan(db, args.plan, cwd))));
			const opening = `What would you like to discuss about "${cleanLine(file.plan.title)}"?`;
			const firstMessage = options.message?.trim() ? { text: options.message } : undefined;
			return new ConversationCommand({
				tracker,
				cwd,
				json,
				file,
				opening,
				firstMessage,
				purpose: 'discuss',
				web: options.web,
				model: options.model,
			}).hold();
		},
	}),

	command({
		name: 'plan critique',
		summary: 'Get a second opinion on a plan from a fresh Claude',
		details: 'In a terminal you then pick the findings that go to the planner. In a pipe they are only printed.',
		args: { plan: { optional: true, complete: 'plan' } },
		options: { model },
		examples: ['fuel plan critique', 'fuel plan critique e-3fa9c1 --json'],
		writes: false,
		async run({ args, options, tracker, project, cwd, json }) {
			const file = planAtHand(tracker, args.plan, cwd);
			const name = projectPath(project, file.path);
			if (canChat(json) && canResume(tracker, file)) {
				refuseInsideRun('plan critique', process.env, '.', cwd);
				return new ConversationCommand({
					tracker,
					cwd,
					json,
					file,
					model: options.model,
					firstCommand: 'critique',
				}).hold();
			}

			const controller = new AbortController();
			process.once('SIGINT', () => controller.abort());
			const { findings, usage } = await critiquePlan({
				project,
				settings: plannerSettings(project, { model: options.model, env: process.env, cwd }),
				markdown: file.text,
				words: storedUserWords(project, epicIdOf(file) ?? file.path),
				signal: controller.signal,
				onEvent: (event) => note(json ? [] : eventLines(project, event)),
			});
			if (!findings) return 130;
			if (json) printJson({ plan_file: name, findings, cost_usd: usage.costUsd });
			else print(critiqueLines(findings));
			if (!json && findings.length > 0 && canResume(tracker, file))
				note(`To pass findings to the planner, type /critique in \`fuel plan ${cleanLine(name)}\`.`);
			return 0;
		},
	}),

	command({
		name: 'plan review',
		summary: 'Read, comment on and approve a plan in your browser',
		details: 'The page is served on this machine only, until the command ends. Claude starts when you send comments.',
		args: { plan: { optional: true, complete: 'plan' } },
		options: {
			port: { value: 'N', range: { min: 1, max: 65_535 }, help: 'The port to listen on (default: any free one)' },
			'no-open': { help: 'Only print the address' },
			model,
		},
		examples: ['fuel plan review', 'fuel plan review e-3fa9c1', 'fuel plan review 2 --port 4777 --no-open'],
		writes: true,
		async run({ args, options, tracker, project, cwd, json }) {
			const file = planAtHand(tracker, args.plan, cwd);
			const name = projectPath(project, file.path);
			// Ctrl+C is how one stops a server, and must not take back the revisions that the page showed.
			const conversation = new ConversationCommand({
				tracker,
				cwd,
				json,
				file,
				model: options.model,
				startsLazily: true,
				keepsOnInterrupt: true,
			});
			const { session } = conversation;

			// The review ends by a signal, unless the page has started the conversation, which then decides.
			let finish: (outcome: () => Promise<number>) => void = () => undefined;
			const outcome = new Promise<number>((resolve) => {
				finish = (next) => {
					finish = () => undefined;
					resolve(next());
				};
			});
			const converse = (): void => finish(() => conversation.hold(() => goOnWithoutInput(session)));
			const leave = async (code: number): Promise<number> => {
				session.end({ reason: 'terminated' });
				await conversation.closePage();
				return code;
			};
			for (const signal of ['SIGINT', 'SIGTERM'] as const)
				process.on(signal, () => finish(() => leave(signalCodes[signal])));
			session.subscribe(({ type }) => type === 'epic' && converse());

			const url = await conversation.servePage({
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
		},
	}),
];

function canResume(tracker: Tracker, file: PlanFile): boolean {
	const epic = tracker.use((db) => lookUpEpic(db, epicIdOf(file)));
	return isInside(tracker.project.plansDir, file.path) && (epic?.paused ?? true);
}

/** The page can still comment, answer the planner and approve. What only a terminal may allow is left undone. */
function goOnWithoutInput(session: PlanSession): void {
	const decline = (): void => {
		const { status } = session.state();
		const question = status.type === 'question' ? status.question : undefined;
		if (question?.kind === 'transition' || question?.kind === 'quit') session.endInput();
		else if (question?.kind === 'read' || question?.kind === 'web') session.answer(question.id);
	};
	session.subscribe(({ type }) => type === 'question' && setImmediate(decline));
	decline();
}
