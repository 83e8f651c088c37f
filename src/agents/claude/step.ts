// How Claude Code is started for a step of the loop, and what it may do there.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type AgentSettings, defaultTools } from '../../project/config/agents.ts';
import { prompt } from '../../project/prompts.ts';
import { listFolder } from '../../system/files.ts';
import type { Question, Setup } from '../agent.ts';
import { type Area, pathRefusal, reachOfCall, textOf } from '../paths.ts';
import { readRules, type Rules } from '../rules/rules.ts';
import { layoutOf } from '../rules/settings.ts';
import { ClaudeClient } from './client.ts';
import type { Handlers, Permission } from './control.ts';
import { normalizeModel } from './model.ts';
import { type Launch, readOnlyLaunch, readTools } from './read-only.ts';
import { findServers } from './servers.ts';
import { editTools, workingLaunch } from './working.ts';

type Settings = AgentSettings<'claude'>;

export const outputTool = 'StructuredOutput';

export function startStep(settings: Settings, setup: Setup, { maxCostUsd, log, onSpawn }: Question): ClaudeClient {
	const isReading = setup.access === 'read';
	const rules = readRules(setup);
	const launch = isReading
		? readingLaunch(settings, setup.env)
		: workingLaunch(
				{ ...settings, tools: offeredTools(settings, setup, rules) },
				{ ...setup, env: withKey(settings, setup.env) },
				address(settings),
			);
	const budget = maxCostUsd === undefined ? [] : ['--max-budget-usd', Math.max(maxCostUsd, 0.0001).toFixed(4)];
	const servers = isReading || settings.mcp_servers.length === 0 ? undefined : serverFile(settings, setup);
	const client = new ClaudeClient({
		program: settings.program,
		args: [...launch.args, ...budget, ...(servers ? [`--mcp-config=${servers}`] : []), ...settings.args],
		env: launch.env,
		cwd: setup.cwd,
		model: settings.model && normalizeModel(settings.model),
		onlyTools: isReading ? [...readTools, outputTool] : undefined,
		// Claude Code's own prompt is about editing, so only the do step pays for it.
		[isReading ? 'systemPrompt' : 'appendSystemPrompt']: rules.instruct(setup.systemPrompt),
		rules,
		jsonSchema: withOptionalNulls(setup.schema),
		permit: permitter(isReading ? readTools : settings.tools, rules, setup),
		silenceMs: settings.idle_minutes * 60_000,
		tracksCost: true,
		isVerbatim: true,
		log,
		onSpawn,
	});
	if (servers) void client.started.then(() => rmSync(join(servers, '..'), { recursive: true, force: true }));
	return client;
}

// Describing these tools takes a fifth of every request. The shell can search too, but only Grep and Glob skip denied files.
function offeredTools({ tools }: Settings, { hasNotebooks = true }: Setup, { denied }: Rules): string[] {
	if (tools.join() !== defaultTools.join()) return tools;
	const hasRules = denied.rules.some((rule) => /^(Read|Bash)\b/.test(rule));
	const isNeeded: Record<string, boolean> = { Grep: hasRules, Glob: hasRules, NotebookEdit: hasNotebooks };
	return tools.filter((tool) => isNeeded[tool] ?? true);
}

// Only strict providers need every field, so Claude is not sent back for leaving out a null.
function withOptionalNulls(schema: Setup['schema']): Setup['schema'] {
	const mayBeNull = (name: string): boolean => {
		const field = schema.properties?.[name];
		return typeof field === 'object' && (field.anyOf ?? []).some(({ type }) => type === 'null');
	};
	return { ...schema, required: schema.required?.filter((name) => !mayBeNull(name)) };
}

export function readingLaunch(settings: Settings, env: NodeJS.ProcessEnv): Launch {
	return readOnlyLaunch(readTools, withKey(settings, env), { env: address(settings) });
}

function address({ base_url }: Settings): Record<string, string> {
	const providers = ['BEDROCK', 'VERTEX', 'FOUNDRY'].map((name) => [`CLAUDE_CODE_USE_${name}`, '']);
	return base_url ? { ANTHROPIC_BASE_URL: base_url, ...Object.fromEntries(providers) } : {};
}

// A key cannot go in the settings, which any user of the machine can read on the command line.
function withKey({ base_url, api_key_env }: Settings, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
	if (!api_key_env) return env;
	return {
		...env,
		ANTHROPIC_API_KEY: env[api_key_env],
		ANTHROPIC_AUTH_TOKEN: undefined,
		// It makes Claude Code pass over the keys and headers in the user's settings, which are meant for another address.
		...(base_url && { CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1' }),
	};
}

// A file, as a server's definition often holds a key.
function serverFile({ mcp_servers }: Settings, setup: Setup): string {
	const text = JSON.stringify({ mcpServers: findServers(mcp_servers, setup) });
	const file = join(mkdtempSync(join(tmpdir(), 'fuel-agent-')), 'servers.json');
	writeFileSync(file, text);
	return file;
}

/** Decides the calls that no rule has settled. */
function permitter(tools: readonly string[], rules: Rules, setup: Setup): NonNullable<Handlers['permit']> {
	const area: Area = { ...rules, links: [...rules.links, ...(tools.includes('Skill') ? skillFolders(setup) : [])] };
	const objection = (tool: string, input: Record<string, unknown>, isGuardedFile: boolean): string | undefined => {
		if (readTools.includes(tool)) return pathRefusal(reachOfCall(area, tool, input));
		const isListed = tools.includes(tool);
		if (isListed && editTools.includes(tool)) return pathRefusal(reachOfCall(area, tool, input, 'write'));
		// What an isolated subagent does would stay in a worktree of its own.
		if (isListed && tool === 'Agent' && !input.isolation) return undefined;
		if (isListed && isGuardedFile && !rules.needsApproval(textOf(input.command))) return undefined;
		return prompt('agents#not-allowed', { tool });
	};
	return (tool, input, _, isGuardedFile = false): Permission => {
		const message = objection(tool, input, isGuardedFile);
		return message ? { behavior: 'deny', message } : { behavior: 'allow', updatedInput: input };
	};
}

// A skill refers to the files beside it, and is often a link to a folder elsewhere.
function skillFolders(setup: Setup): string[] {
	const { userDir } = layoutOf(setup);
	const skills = join(userDir, 'skills');
	return [...listFolder(skills).map((name) => join(skills, name)), join(userDir, 'plugins', 'cache')];
}
