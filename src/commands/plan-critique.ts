import { epicIdOf, type PlanFile } from '../plan/store.ts';
import { isInside, type Project, projectPath, refuseInsideRun } from '../project/project.ts';
import { critiquePlan } from '../session/planner/critique.ts';
import { plannerSettings } from '../session/planner/planner.ts';
import { planAtHand } from '../session/draft/resume.ts';
import { eventLines } from '../terminal/chat/event-lines.ts';
import { canChat } from '../terminal/chat/opening.ts';
import { critiqueLines } from '../terminal/critique.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { cleanLine } from '../terminal/text.ts';
import { lookUpEpic } from '../tracker/work/epics.ts';
import { readTracker, withTracker } from '../tracker/db/open.ts';
import type { planCritique } from './catalog/planning.ts';
import { holdConversation } from './support/conversation.ts';
import type { Invocation } from './support/spec.ts';

export async function run({ args, options, project, cwd, json }: Invocation<typeof planCritique>): Promise<number> {
	const file = planAtHand(project, args.plan, cwd);
	const name = projectPath(project, file.path);
	if (canChat(json) && canResume(project, file)) {
		refuseInsideRun('plan critique', '.', cwd);
		return holdConversation({
			project,
			cwd,
			json,
			file,
			purpose: 'plan',
			model: options.model,
			firstCommand: '/critique',
		});
	}

	const controller = new AbortController();
	process.once('SIGINT', () => controller.abort());
	const { findings, usage } = await critiquePlan({
		project,
		settings: plannerSettings(project, options.model),
		markdown: file.text,
		signal: controller.signal,
		onEvent: (event) => note(json ? [] : eventLines(project, event)),
	});
	if (!findings) return 130;
	if (json) printJson({ plan_file: name, findings, cost_usd: usage.costUsd });
	else print(critiqueLines(findings));
	if (!json && findings.length > 0 && canResume(project, file))
		note(`To pass findings to the planner, type /critique in \`fuel plan ${cleanLine(name)}\`.`);
	return 0;
}

function canResume(project: Project, file: PlanFile): boolean {
	const epic = withTracker(readTracker(project), (tracker) => lookUpEpic(tracker, epicIdOf(file)));
	return isInside(project.plansDir, file.path) && (epic?.paused ?? true);
}
