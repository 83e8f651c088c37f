import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { fuelVersion } from '../system/package.ts';
import { prompt } from '../project/prompts.ts';
import { isTerminal, note } from '../terminal/output.ts';
import type { mcp } from './catalog/interop.ts';
import { registerTools } from './mcp/tools.ts';
import type { Invocation } from './support/spec.ts';

/** The process lives until the client closes stdin. */
export async function run({ cwd }: Invocation<typeof mcp>): Promise<void> {
	const server = new McpServer({ name: 'fuel', version: fuelVersion() }, { instructions: prompt('mcp#instructions') });
	registerTools(server, cwd);
	// A client that has gone needs no reply.
	process.stdout.on('error', () => process.stdin.destroy());
	if (isTerminal('stdin'))
		note('Waiting for an MCP client on stdin; Ctrl+C quits. `fuel mcp --help` shows how to connect one.');
	await server.connect(new StdioServerTransport());
}
