// Every command of every agent starts here.
import { isAbsolute } from 'node:path';
import { describeDenials } from '../sandbox/denials.ts';
import type { SandboxStep, StepOptions } from '../sandbox/sandbox.ts';
import type { AgentRequest } from './agent.ts';
import type { Area } from './paths.ts';

/** Gives `work` a shell for one question. What its commands started has ended, and their denials are told, when this resolves. */
export async function withShell<Result>(
	{ sandbox, onEvent }: AgentRequest,
	{ links = [], denied }: Area,
	{ env, write }: Pick<StepOptions, 'env' | 'write'>,
	work: (shell: SandboxStep) => Promise<Result>,
): Promise<Result> {
	// The absolute links are skills, which may bring scripts.
	const shell = sandbox.open({
		write,
		env: { GIT_EDITOR: 'true', ...env },
		read: links.filter(isAbsolute),
		denies: denied?.deniesPath,
	});
	try {
		return await work(shell);
	} finally {
		await shell.close();
		for (const denial of sandbox.takeDenials()) onEvent({ type: 'hindered', text: describeDenials([denial]) });
	}
}
