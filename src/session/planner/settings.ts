import { normalizeModel } from '../../agents/claude/model.ts';
import { loadUntrustedConfig } from '../../project/config/load.ts';
import { defaultModel } from '../../project/config/planner.ts';
import type { Project } from '../../project/project.ts';

/** What the planner, its scouts and the critic share. */
export interface PlannerSettings {
	/** It changes once at most: when nobody chose it, and the default is no longer offered. */
	model: string;
	isModelChosen: boolean;
	silenceMs: number;
	env: NodeJS.ProcessEnv;
	startedIn: string;
}

/** Only the flag and the configuration choose the model: never the environment, or Claude Code's settings. */
export function plannerSettings(
	project: Project,
	{ model, env, cwd }: { model: string | undefined; env: NodeJS.ProcessEnv; cwd: string },
): PlannerSettings {
	const { planner } = loadUntrustedConfig(project);
	const chosen = model || planner.model;
	return {
		model: normalizeModel(chosen ?? defaultModel),
		isModelChosen: chosen !== undefined,
		silenceMs: planner.silence_seconds * 1000,
		env,
		startedIn: cwd,
	};
}

/** Claude Code's settings, over whatever the user's own say of the model's thinking and manner. */
export function fullStrength(cacheTime: '1h' | '5m'): { env: Record<string, string>; [key: string]: unknown } {
	return {
		agent: '',
		outputStyle: 'default',
		alwaysThinkingEnabled: true,
		showThinkingSummaries: false,
		fallbackModel: [],
		env: {
			CLAUDE_CODE_EFFORT_LEVEL: 'high',
			MAX_THINKING_TOKENS: '',
			CLAUDE_CODE_DISABLE_THINKING: '',
			CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING: '',
			CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
			CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: '1',
			CLAUDE_CODE_PROMPT_CACHE_TTL: cacheTime,
			// Else a call that takes long, as the scouts' does, goes on behind the turn.
			CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
		},
	};
}
