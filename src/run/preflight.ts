// Everything that can be known to be wrong before a model is called.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { agentsInUse } from '../agents/routing.ts';
import { findEpicPlan } from '../plan/store.ts';
import { getEpic } from '../tracker/work/epics.ts';
import { agentProblem } from './steps/ask.ts';
import type { AgentInUse } from './events.ts';
import type { Session } from './session.ts';

export function inspectAgents({ config, options, tracker }: Session): Promise<AgentInUse[]> {
	const inspections = agentsInUse(config, options.agent).map(async ({ name, agent }) => {
		const { program, payer, problem } = await agent.inspect({ cwd: tracker.project.root, env: process.env });
		if (problem) throw agentProblem(name, problem);
		return { name, program, payer, reports_cost: agent.reportsCost };
	});
	return Promise.all(inspections);
}

export function setupWarnings({ config, tracker }: Session, agents: readonly AgentInUse[]): string[] {
	return [
		...agents
			.filter(({ reports_cost }) => !reports_cost)
			.map(
				({ name }) =>
					`${name} does not report its cost, so the dollar budget can't be enforced for it. Iterations and minutes still hold.`,
			),
		...config.workspace.link
			.filter((path) => !existsSync(join(tracker.project.root, path)))
			.map((path) => `workspace.link names ${path}, which is not in this checkout, so it is not linked.`),
	];
}

export function missingPlanWarning({ tracker }: Session, epicId: string, target: string): string | undefined {
	const planFile = getEpic(tracker, epicId).plan_file;
	if (findEpicPlan(tracker.project, { id: epicId, planFile })) return undefined;
	return `The plan of ${epicId} (${planFile}) is not in this checkout: it may be on another branch. Its work will land on ${target}. Press Ctrl+C if that is not meant.`;
}
