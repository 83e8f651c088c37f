import * as z from 'zod';

const text = z.string().trim().min(1);
// The message never repeats the value, which may be a key.
const keyVariable = z
	.string()
	.regex(
		/^[A-Z_][A-Z0-9_]*$/,
		'expected the name of a variable in capitals, such as OPENAI_API_KEY, not the key itself',
	);

export const defaultTools = ['Read', 'Grep', 'Glob', 'Edit', 'Write', 'NotebookEdit', 'Bash'];
const tools = [...defaultTools, 'WebFetch', 'WebSearch', 'Skill', 'Agent'];
// Claude Code ignores a name that it does not know. A rule on a file tool would not narrow it, as Fuel decides on paths.
const toolRule = z
	.string()
	.regex(
		new RegExp(`^(${tools.join('|')}|(Bash|WebFetch)\\(.+\\))$`),
		`expected one of ${tools.join(', ')}, or a rule such as Bash(npm test:*)`,
	);

const connection = {
	base_url: z
		.url({ protocol: /^https?$/, error: 'expected an address that starts with http:// or https://' })
		.optional()
		.describe("The address of the API, in place of the provider's own."),
	api_key_env: keyVariable.optional().describe('The name of the environment variable that holds the key.'),
	idle_minutes: z
		.number()
		.positive()
		.max(1440)
		.default(15)
		.describe('How long the agent may say nothing before it is stopped.'),
};

const program = {
	model: text.optional().describe("The model. Without it, the program's own default."),
	program: text.optional().describe('A name on PATH, or a path, in place of the usual program.'),
	args: z
		.array(
			z
				.union([z.string(), z.number(), z.boolean()], { error: 'expected an argument, in quotes if it holds ": "' })
				.transform(String),
		)
		.default([])
		.describe("More arguments, passed after Fuel's own."),
	...connection,
};

const api = {
	model: z.string({ error: 'expected the name of a model' }).trim().min(1).describe('The model, as the API spells it.'),
	...connection,
	max_turns: z.int().positive().default(100).describe('The most requests that one step may make.'),
	max_output_tokens: z.int().positive().optional().describe('The longest reply to one request.'),
};

const agent = z.discriminatedUnion('type', [
	z.strictObject({
		type: z.literal('claude').describe('Claude Code.'),
		...program,
		tools: z
			.array(toolRule)
			.min(1)
			.default(defaultTools)
			.describe('The tools of the do step. A rule such as Bash(npm test:*) allows only those commands.'),
		mcp_servers: z.array(text).default([]).describe('The MCP servers of the do step, by their names in Claude Code.'),
	}),
	z.strictObject({ type: z.literal('codex').describe('The Codex CLI.'), ...program }),
	z.strictObject({ type: z.literal('gemini').describe('The Gemini CLI.'), ...program }),
	z
		.strictObject({ type: z.literal('opencode').describe('OpenCode.'), ...program })
		.refine(({ model, base_url, api_key_env }) => (model ? model.includes('/') : !base_url && !api_key_env), {
			path: ['model'],
			error: 'expected provider/model, such as anthropic/claude-opus-4-5 or local/qwen3-coder',
		}),
	z.strictObject({
		type: z.literal('openai').describe('The OpenAI API, or a compatible server.'),
		...api,
		api: z
			.enum(['responses', 'chat'])
			.optional()
			.describe('Without it, Responses for OpenAI itself and Chat Completions for other servers.'),
	}),
	z.strictObject({ type: z.literal('anthropic').describe('The Anthropic API.'), ...api }),
]);

const agentName = text;

export const agentSettings = {
	agents: z
		.record(z.string(), agent)
		.default({})
		.describe('The agents that can take a role, by a name of your choice.'),
	routing: z
		.strictObject({
			default: agentName.default('claude').describe('The agent of every role that is not named.'),
			plan: agentName.optional().describe('The agent of the plan step.'),
			do: z
				.union(
					[
						agentName,
						z.strictObject({
							default: agentName.optional().describe('The agent of every complexity that is not named.'),
							trivial: agentName.optional().describe('The agent of trivial tasks.'),
							simple: agentName.optional().describe('The agent of simple tasks.'),
							moderate: agentName.optional().describe('The agent of moderate tasks.'),
							complex: agentName.optional().describe('The agent of complex tasks.'),
						}),
					],
					{ error: "expected an agent's name, or one for each complexity" },
				)
				.optional()
				.describe("The agent of the do step, or one for each of a task's complexities."),
			check: agentName.optional().describe('The agent of the check step.'),
			act: agentName.optional().describe('The agent of the act step.'),
		})
		.prefault({})
		.describe('Which agent takes which role of `fuel go` and `fuel consume`.'),
};

export type AgentSettings<Type = string> = z.output<typeof agent> & { type: Type };
type Agents = Record<string, AgentSettings>;

/** A configured agent, or a type that needs no more settings. */
export function findAgent(agents: Agents, name: string): AgentSettings | undefined {
	return Object.hasOwn(agents, name) ? agents[name] : agent.safeParse({ type: name }).data;
}

export function agentNames(agents: Agents): string[] {
	const types = agent.options.map(({ shape }) => shape.type.value);
	return [...new Set([...Object.keys(agents), ...types])].filter((name) => findAgent(agents, name));
}

/** Reports each route that names no agent. */
export function checkRoutes(config: { agents: Agents; routing: object }, context: z.RefinementCtx): void {
	const visit = (value: unknown, path: string[]): void => {
		if (typeof value === 'string' && !findAgent(config.agents, value))
			context.addIssue({ code: 'invalid_value', path, values: agentNames(config.agents), input: value });
		if (typeof value === 'object' && value !== null)
			for (const [key, child] of Object.entries(value)) visit(child, [...path, key]);
	};
	visit(config.routing, ['routing']);
}
