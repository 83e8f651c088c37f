import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { callTool, toMcp } from '../agents/tool.ts';
import { fuelVersion } from '../system/package.ts';
import { prompt } from '../project/prompts.ts';
import { isTerminal, note } from '../terminal/output.ts';
import type { mcp } from './catalog/interop.ts';
import { mcpTools } from './mcp/tools.ts';
import type { Invocation } from './support/spec.ts';

/** The process lives until the client closes stdin. */
export async function run({ cwd }: Invocation<typeof mcp>): Promise<void> {
	const tools = mcpTools(cwd);
	const server = new Server(
		{ name: 'fuel', version: fuelVersion() },
		{ capabilities: { tools: {} }, instructions: prompt('mcp#instructions') },
	);
	// A tool's `call` is lost on the way to JSON.
	server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
	server.setRequestHandler(CallToolRequestSchema, async ({ params }) =>
		toMcp(await callTool(tools, params.name, params.arguments)),
	);
	// A client that has gone needs no reply.
	process.stdout.on('error', () => process.stdin.destroy());
	if (isTerminal('stdin'))
		note('Waiting for an MCP client on stdin; Ctrl+C quits. `fuel mcp --help` shows how to connect one.');
	await server.connect(new StdioServerTransport());
}
