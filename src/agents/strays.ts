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
		open(setup) {
			const [mark, top] = [randomUUID(), topOf(setup.cwd)];
			const context = agent.open({ ...setup, env: { ...setup.env, [variable]: mark } });
			let group: number | undefined;
			const sweep = (): void => {
				const spared = context.remembers() ? group : undefined;
				for (const pid of listFolder('/proc').filter((name) => /^\d+$/.test(name))) endIfMarked(pid, top, mark, spared);
			};
			return {
				...context,
				ask: (question) =>
					context
						.ask({
							...question,
							onSpawn: (pid) => {
								group = pid;
								question.onSpawn?.(pid);
							},
						})
						.finally(sweep),
				close: () => context.close().finally(sweep),
			};
		},
	};
}

// The inherited mark tells it from a shell or an editor that the user opened there.
function endIfMarked(pid: string, top: string, mark: string, sparedGroup: number | undefined): void {
	try {
		if (!isInside(top, readlinkSync(`/proc/${pid}/cwd`))) return;
		const group = Number(/.*\) \S \d+ (\d+)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))?.[1]);
		if (group !== sparedGroup && readFileSync(`/proc/${pid}/environ`).includes(`${variable}=${mark}`))
			process.kill(Number(pid), 'SIGKILL');
	} catch {
		// It has ended, or is another user's.
	}
}
