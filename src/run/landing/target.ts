import { renamedTo } from '../../repository/history/contained.ts';
import { currentBranch, type Repository } from '../../repository/repository.ts';
import type { Branch } from '../../system/git.ts';
import type { Finding } from '../../workspace/workspace.ts';

/** The branch that a run lands on, as it stands now. */
export interface TargetBranch {
	name: string;
	commit: string;
	/** The task's branch at the same moment. */
	own: Branch | undefined;
	/** Why it is not the one that was asked for. */
	findings: Finding[];
}

/** It follows a renamed branch. If the branch is gone, and `restore` does not make it again, the run lands where the user is. */
export async function findTarget(
	repository: Repository,
	name: string,
	taskBranch: string,
	restore?: () => Promise<void>,
): Promise<TargetBranch> {
	const [found, own] = await repository.git.branches(name, taskBranch);
	if (found) return { name, commit: found.commit, own, findings: [] };
	const renamed = await renamedTo(repository, name);
	if (renamed === undefined && restore) return restore().then(() => findTarget(repository, name, taskBranch));
	const other = await findTarget(repository, renamed ?? (await currentBranch(repository)), taskBranch);
	const summary = `The branch ${name} ${renamed ? 'was renamed' : 'is gone'}, so the work will land on ${other.name}.`;
	return { ...other, findings: [{ summary }] };
}
