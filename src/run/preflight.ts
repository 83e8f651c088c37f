// Everything that can be known to be wrong before a model is called.
import { agentsInUse } from '../agents/routing.ts';
import { readRules } from '../agents/rules/rules.ts';
import { branchOf } from '../tracker/work/epic-branch.ts';
import { blockersOf, getTask } from '../tracker/work/tasks.ts';
import type { Database } from '../tracker/db/database.ts';
import { shortHash } from '../system/git.ts';
import { RunEnded, stopped } from './core/ending.ts';
import type { TargetBranch } from './landing/target.ts';
import { agentProblem } from './steps/ask.ts';
import type { AgentInUse } from './events/events.ts';
import type { Batch } from './batch.ts';
import { hasCommit } from '../repository/history/contained.ts';
import type { Repository } from '../repository/repository.ts';

export function inspectAgents({ config, options, db, env }: Batch): Promise<AgentInUse[]> {
	// Throws if a settings file cannot be read.
	readRules({ cwd: db.project.root, env });
	const inspections = agentsInUse(config, options.agent).map(async ({ name, agent }) => {
		const { program, payer, problem } = await agent.inspect({ cwd: db.project.root, env });
		if (problem) throw agentProblem(name, problem);
		return { name, program, payer, reports_cost: agent.reportsCost };
	});
	return Promise.all(inspections);
}

export async function requireBlockersIn(
	db: Database,
	repository: Repository,
	taskId: string,
	target: TargetBranch,
): Promise<void> {
	for (const blocker of blockersOf(db, taskId)) {
		const commit = blocker.commit === null ? undefined : await repository.git.commitOf(blocker.commit);
		if (commit === undefined || (await hasCommit(db, repository, target.commit, { commit, mark: blocker.id })))
			continue;
		const { epic_id } = getTask(db, taskId);
		const retry = `then run \`fuel retry ${taskId}\``;
		const isStacked =
			epic_id !== null && blocker.epic_id !== epic_id && branchOf(db, blocker.epic_id ?? undefined).name !== null;
		const stacking =
			branchOf(db, epic_id ?? undefined).name === null
				? `Run \`fuel retry ${taskId}\` and \`fuel consume --epic ${epic_id} --branch NAME\` to build on that epic's branch, or wait for its merge and pull.`
				: `Bring it in with \`fuel sync ${epic_id}\`, ${retry}.`;
		throw new RunEnded(
			stopped(
				'dependency_blocked',
				`${target.name} lacks the work of its blocker ${blocker.id} (commit ${shortHash(commit)}).`,
				isStacked
					? stacking
					: `Merge that commit or switch to its branch, ${retry}. If the work is here, first run \`fuel dep:remove ${taskId} ${blocker.id}\`.`,
			),
		);
	}
}
