// Agents run each command in a process group of its own, so ending the agent does not end `npm run dev &`.
import { randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { listFolder } from '../system/files.ts';
import { isInside } from '../project/project.ts';
import type { Agent } from './agent.ts';
import { topOf } from './paths.ts';

const variable = 'FUEL_AGENT_CALL';

/** The same agent, which on Linux also ends what its commands left running in the workspace. */
export function withoutStrays(agent: Agent): Agent {
	return {
		...agent,
		async run(request) {
			const [mark, top] = [randomUUID(), topOf(request.cwd)];
			try {
				return await agent.run({ ...request, env: { ...request.env, [variable]: mark } });
			} finally {
				for (const pid of listFolder('/proc').filter((name) => /^\d+$/.test(name))) endIfMarked(pid, top, mark);
			}
		},
	};
}

// The inherited mark tells it from a shell or an editor that the user opened there.
function endIfMarked(pid: string, top: string, mark: string): void {
	try {
		if (!isInside(top, readlinkSync(`/proc/${pid}/cwd`))) return;
		if (readFileSync(`/proc/${pid}/environ`).includes(`${variable}=${mark}`)) process.kill(Number(pid), 'SIGKILL');
	} catch {
		// It has ended, or is another user's.
	}
}
