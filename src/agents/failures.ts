// The failures that all agents share.
import type { Failure, Usage } from './agent.ts';

export const stopped: Failure = { kind: 'aborted', message: 'Stopped.' };
export const noUsage: Usage = { costUsd: 0, inputTokens: 0, outputTokens: 0 };

export function missingKey(variable: string | undefined, env: NodeJS.ProcessEnv): Failure | undefined {
	if (variable === undefined || env[variable]?.trim()) return undefined;
	return {
		kind: 'login',
		message: `The variable ${variable} is not set.`,
		hint: `Set ${variable} to the key, or name another variable in the agent's api_key_env.`,
	};
}
