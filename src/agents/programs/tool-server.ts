// Serves Fuel's tools to one agent program, as an MCP server on loopback.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { parseJson } from '../../system/values.ts';
import { answerMcp, mcpMessage, type Tool } from '../tool.ts';

export interface ToolServer {
	url: string;
	/** Goes in the header `Authorization: Bearer`. */
	token: string;
	names: string[];
	/** Whether the program has asked which tools there are. */
	isListed(): boolean;
	/** Ends the calls that still run. */
	close(): Promise<void>;
}

/** Its name in a program's settings, where `fuel` may be the user's `fuel mcp`. */
export const serverKey = 'fuelstep';

// A client gives up on a reply that is silent for five minutes.
const heartbeatMs = 20_000;
const address = z.object({ port: z.number() });

/** `onWork` is called for as long as a call runs. */
export async function serveTools(tools: readonly Tool[], onWork: () => void): Promise<ToolServer> {
	const token = randomUUID();
	let isListed = false;
	// One call at a time, as a model writes a file and tests it in the same reply.
	let queue: Promise<unknown> = Promise.resolve();

	async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
		if (request.headers.authorization !== `Bearer ${token}`) return response.writeHead(403).end();
		if (request.method !== 'POST') return response.writeHead(405).end();
		const message = mcpMessage.safeParse(parseJson(await text(request))).data;
		if (message?.id === undefined) return response.writeHead(202).end();
		isListed ||= message.method === 'tools/list';
		const left = new AbortController();
		const heartbeat = setInterval(() => response.write(':\n\n'), heartbeatMs);
		const working = setInterval(onWork, 100);
		response.on('close', () => {
			for (const timer of [heartbeat, working]) clearInterval(timer);
			left.abort();
		});
		response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
		queue = queue.then(() => (left.signal.aborted ? undefined : answerMcp(tools, message, left.signal)));
		return response.end(`data: ${JSON.stringify(await queue)}\n\n`);
	}

	const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
	await once(server.listen(0, '127.0.0.1'), 'listening');
	return {
		url: `http://127.0.0.1:${address.parse(server.address()).port}/`,
		token,
		names: tools.map(({ name }) => name),
		isListed: () => isListed,
		async close() {
			server.close().closeAllConnections();
			await queue;
		},
	};
}
