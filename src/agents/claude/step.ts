// How Claude Code is started for a step of the loop, and what it may do there.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AgentSettings, defaultTools } from '../../project/config/agents.ts';
import { prompt } from '../../project/prompts.ts';
import { listFolder } from '../../system/files.ts';
import type { AgentRequest, Setup } from '../agent.ts';
import { type Area, pathRefusal, reachOfCall, textOf } from '../paths.ts';
import type { Rules } from '../rules/rules.ts';
import { layoutOf } from '../rules/settings.ts';
import { ClaudeClient } from './client.ts';
import type { Handlers, Permission } from './control.ts';
import { normalizeModel } from './model.ts';
import { type Launch, readOnlyLaunch, readTools } from './read-only.ts';
import { findServers } from './servers.ts';
import { editTools, workingLaunch } from './working.ts';

type Settings = AgentSettings<'claude'>;

export const outputTool = 'StructuredOutput';

/** `folder` is the context's own. Fuel links the shell of each question there. */
export function startStep(settings: Settings, request: AgentRequest, rules: Rules, folder: string): ClaudeClient {
	const { access, maxCostUsd, log, onSpawn } = request;
	const isReading = access === 'read';
	const tools = isReading ? readTools : offeredTools(settings, request, rules);
	const mcp_servers = access === 'write' ? settings.mcp_servers : [];
	const shell = shellIn(folder);
	const launch = isReading
		? readingLaunch(settings, request.env)
		: workingLaunch(
				{ ...settings, tools, mcp_servers },
				{ ...request, env: withKey(settings, request.env) },
				{ ...address(settings), CLAUDE_CODE_SHELL: shell.program, CLAUDE_CODE_TMPDIR: shell.tmp },
			);
	const budget = maxCostUsd === undefined ? [] : ['--max-budget-usd', Math.max(maxCostUsd, 0.0001).toFixed(4)];
	// A file, as a server's definition often holds a key.
	const servers = join(folder, 'servers.json');
	writeFileSync(servers, JSON.stringify({ mcpServers: findServers(mcp_servers, request) }));
	return new ClaudeClient({
		program: settings.program,
		args: [...launch.args, ...budget, ...(mcp_servers.length > 0 ? [`--mcp-config=${servers}`] : []), ...settings.args],
		env: launch.env,
		cwd: request.cwd,
		model: settings.model && normalizeModel(settings.model),
		onlyTools: isReading ? [...readTools, outputTool] : undefined,
		// Claude Code's own prompt is about editing, so only the do step pays for it.
		[access === 'write' ? 'appendSystemPrompt' : 'systemPrompt']: rules.instruct(request.systemPrompt),
		rules,
		jsonSchema: withOptionalNulls(request.schema),
		permit: permitter(tools, rules, request),
		silenceMs: settings.idle_minutes * 60_000,
		tracksCost: true,
		isVerbatim: true,
		log,
		onSpawn,
	});
}

/** `tmp` is where each command leaves its working directory for the next. */
export function shellIn(folder: string): { program: string; tmp: string } {
	return { program: join(folder, 'bash'), tmp: join(folder, 'tmp') };
}

// Describing these tools takes a fifth of every request. The shell can search too, but only Grep and Glob skip denied files.
function offeredTools(settings: Settings, { access, hasNotebooks = true }: Setup, { denied }: Rules): string[] {
	const tools = settings.tools.filter((rule) => access === 'write' || /^(Read|Grep|Glob|Bash)\b/.test(rule));
	if (settings.tools.join() !== defaultTools.join()) return tools;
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

/** Decides the calls that no rule has settled. */
function permitter(tools: readonly string[], rules: Rules, setup: Setup): NonNullable<Handlers['permit']> {
	const area = areaOf(tools, rules, setup);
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

/** What a step may reach. A skill refers to the files beside it, and is often a link to a folder elsewhere. */
export function areaOf(tools: readonly string[], rules: Rules, setup: Setup): Area {
	const { userDir } = layoutOf(setup);
	const skills = join(userDir, 'skills');
	const folders = [...listFolder(skills).map((name) => join(skills, name)), join(userDir, 'plugins', 'cache')];
	return { ...rules, sandbox: setup.sandbox, links: [...rules.links, ...(tools.includes('Skill') ? folders : [])] };
}
