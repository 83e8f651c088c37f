// A Messages API on loopback whose replies come from a script. The model is the only thing that tests fake.
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

export const say = (text) => ({ type: 'text', text });
export const call = (name, input = {}) => ({ type: 'tool_use', name, input });
export const httpError = (status, type, message, headers) => ({ status, error: { type, message }, headers });

const messagesApi = { path: /^\/v1\/messages$/, describe: describeRequest, send: sendMessage };

/**
 * `script(request)` returns, or resolves to, one of:
 * - a string, a block, or a list of blocks;
 * - `{content, model, stopReason, usage, chunkDelayMs, hang}`, where `hang` leaves the stream open after the content;
 * - `httpError(…)`.
 * `dialect` makes it speak another vendor's API: see dialects.js.
 */
export async function startScriptedApi(script, dialect = messagesApi) {
	const requests = [];
	const failures = [];
	const server = createServer((incoming, response) => {
		answer(incoming, response).catch((error) => {
			failures.push(error);
			sendError(response, httpError(400, 'invalid_request_error', `The script failed: ${error.stack}`));
		});
	});

	async function answer(incoming, response) {
		const chunks = [];
		for await (const chunk of incoming) chunks.push(chunk);
		if (incoming.method !== 'POST' || !dialect.path.test(incoming.url.split('?')[0])) {
			return sendError(
				response,
				httpError(404, 'not_found_error', `${incoming.method} ${incoming.url} is not scripted.`),
			);
		}
		const request = dialect.describe(Buffer.concat(chunks), incoming.headers);
		requests.push(request);
		const reply = await script(request);
		if (reply.error) return sendError(response, reply);
		return dialect.send(response, request, reply.content ? reply : { content: reply });
	}

	await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
	return {
		url: `http://127.0.0.1:${server.address().port}`,
		requests,
		failures,
		close() {
			server.closeAllConnections();
			return new Promise((resolve) => server.close(resolve));
		},
	};
}

/** A script that gives its replies in order. A reply may be a function of the request. */
export function inOrder(...replies) {
	return (request) => {
		if (replies.length === 0) throw new Error(`No reply is left for: ${request.last.slice(-300)}`);
		const reply = replies.shift();
		return typeof reply === 'function' ? reply(request) : reply;
	};
}

function describeRequest(raw, headers) {
	const body = JSON.parse(raw);
	const sinceLastReply = body.messages.slice(body.messages.findLastIndex(({ role }) => role === 'assistant') + 1);
	return {
		body,
		headers,
		bytes: raw.length,
		at: performance.now(),
		tools: (body.tools ?? []).map((tool) => tool.name),
		system: textOf(body.system),
		/** Every message as text, tool results included. */
		all: body.messages.map((message) => textOf(message.content)).join('\n'),
		/** What is new since the model last spoke. */
		last: sinceLastReply.map((message) => textOf(message.content)).join('\n'),
		results: sinceLastReply
			.flatMap((message) => (Array.isArray(message.content) ? message.content : []))
			.filter((block) => block.type === 'tool_result')
			.map((block) => ({ text: textOf(block.content), isError: block.is_error === true })),
	};
}

function textOf(content = '') {
	if (typeof content === 'string') return content;
	return content.map((block) => block.text ?? textOf(block.content)).join('\n');
}

function sendError(response, { status, error, headers }) {
	if (response.headersSent) return response.destroy();
	response.writeHead(status, { 'content-type': 'application/json', ...headers });
	return response.end(JSON.stringify({ type: 'error', error }));
}

let serial = 0;

async function sendMessage(response, request, reply) {
	const content = [reply.content]
		.flat()
		.map((block) => (typeof block === 'string' ? say(block) : block))
		.map((block) => (block.type === 'tool_use' ? { id: `toolu_${++serial}`, ...block } : block));
	const stopReason = reply.stopReason ?? (content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn');
	const usage = { input_tokens: 1000, output_tokens: 100, ...reply.usage };
	const model = reply.model ?? request.body.model;
	const message = { id: `msg_${++serial}`, type: 'message', role: 'assistant', model, stop_sequence: null, usage };
	if (!request.body.stream) {
		response.writeHead(200, { 'content-type': 'application/json' });
		response.end(JSON.stringify({ ...message, content, stop_reason: stopReason }));
		return;
	}

	const emit = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
	response.writeHead(200, { 'content-type': 'text/event-stream' });
	emit('message_start', { message: { ...message, content: [], stop_reason: null } });
	for (const [index, block] of content.entries()) {
		if (block.type === 'text') {
			emit('content_block_start', { index, content_block: say('') });
			for (const text of reply.chunkDelayMs ? block.text.split(/(?<=\s)/) : [block.text]) {
				emit('content_block_delta', { index, delta: { type: 'text_delta', text } });
				if (reply.chunkDelayMs) await sleep(reply.chunkDelayMs);
			}
		} else if (block.type === 'thinking') {
			emit('content_block_start', { index, content_block: { ...block, thinking: '' } });
			emit('content_block_delta', { index, delta: { type: 'thinking_delta', thinking: block.thinking } });
			emit('content_block_delta', { index, delta: { type: 'signature_delta', signature: 'scripted' } });
		} else {
			emit('content_block_start', { index, content_block: { ...block, input: {} } });
			emit('content_block_delta', {
				index,
				delta: { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
			});
		}
		if (!reply.hang) emit('content_block_stop', { index });
	}
	if (reply.hang) return;
	emit('message_delta', { delta: { stop_reason: stopReason, stop_sequence: null }, usage });
	emit('message_stop', {});
	response.end();
}
