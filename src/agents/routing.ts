import { type Complexity, complexities } from '../plan/model.ts';
import { type AgentSettings, agentNames, findAgent } from '../project/config/agents.ts';
import type { Config } from '../project/config/schema.ts';
import { usageError } from '../system/errors.ts';
import type { Agent } from './agent.ts';
import { claudeAgent } from './claude/agent.ts';
import { withoutKeys } from './keys.ts';
import { anthropicAgent } from './native/anthropic.ts';
import { openaiAgent } from './native/openai.ts';
import { codexAgent } from './programs/codex.ts';
import { geminiAgent } from './programs/gemini.ts';
import { opencodeAgent } from './programs/opencode.ts';

export type Role = 'plan' | 'do' | 'check' | 'act';

export interface NamedAgent {
	name: string;
	agent: Agent;
}

interface Choice {
	role: Role;
	complexity?: Complexity | null;
	/** The value of `--agent`. */
	override?: string;
}

export function chooseAgent(config: Config, { role, complexity, override }: Choice): NamedAgent {
	return namedAgent(config, override ?? route(config, role, complexity));
}

/** Each agent that some step could get, once. */
export function agentsInUse(config: Config, override?: string): NamedAgent[] {
	const names = [
		route(config, 'plan'),
		...complexities.map((level) => route(config, 'do', level)),
		route(config, 'check'),
		route(config, 'act'),
	];
	return [...new Set(override === undefined ? names : [override])].map((name) => namedAgent(config, name));
}

function route({ routing }: Config, role: Role, complexity?: Complexity | null): string {
	const entry = routing[role];
	const name = typeof entry === 'object' ? (entry[complexity ?? 'default'] ?? entry.default) : entry;
	return name ?? routing.default;
}

export function namedAgent(config: Config, name: string): NamedAgent {
	const settings = findAgent(config.agents, name);
	if (!settings) {
		throw usageError(
			`There is no agent ${JSON.stringify(name)}.`,
			`Choose one of ${agentNames(config.agents).join(', ')}, or add it with a type and a model under \`agents\` in .fuel/config.yaml.`,
		);
	}
	return { name, agent: withoutKeys(createAgent(settings), config) };
}

function createAgent(settings: AgentSettings): Agent {
	switch (settings.type) {
		case 'claude':
			return claudeAgent(settings);
		case 'codex':
			return codexAgent(settings);
		case 'gemini':
			return geminiAgent(settings);
		case 'opencode':
			return opencodeAgent(settings);
		case 'openai':
			return openaiAgent(settings);
		case 'anthropic':
			return anthropicAgent(settings);
	}
}
