import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { callTool, toMcp } from '../agents/tool.ts';
import { fuelVersion } from '../system/package.ts';
import { prompt } from '../project/prompts.ts';
import type { TrackerOptions } from '../tracker/tracker.ts';
import { mcpTools } from './tools.ts';

/** Serves on stdin and stdout, until the client closes stdin. */
export async function serveMcp(options: TrackerOptions): Promise<void> {
	const tools = mcpTools(options);
	const server = new Server(
		{ name: 'fuel', version: fuelVersion() },
		{ capabilities: { tools: {} }, instructions: prompt('mcp#instructions') },
	);
	// A tool's `call` is lost on the way to JSON.
	server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
	server.setRequestHandler(CallToolRequestSchema, async ({ params }) =>
		toMcp(await callTool(tools, params.name, params.arguments)),
	);
	await server.connect(new StdioServerTransport());
}
