// The OpenAI and Gemini APIs, for the same scripts that scripted-api.js gives to Claude.
import { setTimeout as sleep } from 'node:timers/promises';
import { say } from './scripted-api.js';

let serial = 0;

export const chatApi = {
	path: /^\/v1\/chat\/completions$/,
	describe: describer((body) => ({
		tools: (body.tools ?? []).map((tool) => tool.function.name),
		turns: body.messages.map(({ role, content }) => ({ role, text: textOf(content) })),
	})),
	send(response, { body }, reply) {
		const { text, calls } = split(reply);
		const tool_calls = calls.map(({ id, name, json }, index) => ({
			index,
			id,
			type: 'function',
			function: { name, arguments: json },
		}));
		const message = { role: 'assistant', content: text || null };
		if (reply.stopReason === 'refusal') Object.assign(message, { content: null, refusal: text });
		const finish_reason = reply.stopReason === 'max_tokens' ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
		const head = { id: `chat_${++serial}`, created: 1, model: body.model };
		const usage = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 };
		// Each call's arguments come in two pieces, as a real server splits them.
		const pieces = tool_calls.flatMap(({ index, function: { name, arguments: json }, ...rest }) => [
			{ index, ...rest, function: { name, arguments: json.slice(0, 3) } },
			{ index, function: { arguments: json.slice(3) } },
		]);
		return sendEvents(
			response,
			[
				{ ...head, choices: [{ index: 0, delta: message }] },
				...pieces.map((piece) => ({ ...head, choices: [{ index: 0, delta: { tool_calls: [piece] } }] })),
				{ ...head, choices: [{ index: 0, delta: {}, finish_reason }], usage },
				'[DONE]',
			],
			reply,
		);
	},
};

export const responsesApi = {
	path: /^\/v1\/responses$/,
	describe: describer((body) => ({
		tools: (body.tools ?? []).map((tool) => tool.name ?? tool.type),
		turns: [
			{ role: 'system', text: body.instructions ?? '' },
			...body.input.map(({ type = 'message', role, content, output }) => ({
				role: role ?? (type.endsWith('_output') ? 'tool' : 'assistant'),
				text: textOf(content ?? output),
			})),
		],
	})),
	send(response, _, reply) {
		const { text, calls } = split(reply);
		const part = reply.stopReason === 'refusal' ? { type: 'refusal', refusal: text } : { type: 'output_text', text };
		const id = `resp_${++serial}`;
		const items = [
			...(text ? [{ type: 'message', id, role: 'assistant', content: [part] }] : []),
			// `a.b` calls the tool `b` of the namespace `a`.
			...calls.map(({ id, name, json }) => ({
				type: 'function_call',
				call_id: id,
				namespace: name.split('.').at(-2),
				name: name.split('.').at(-1),
				arguments: json,
			})),
		];
		const usage = { input_tokens: 1000, output_tokens: 100, total_tokens: 1100 };
		const reasoning = { type: 'reasoning', id: `rs_${serial}`, summary: [], encrypted_content: `sealed-${serial}` };
		const incomplete_details = reply.stopReason === 'max_tokens' ? { reason: 'max_output_tokens' } : null;
		return sendEvents(
			response,
			[
				{ type: 'response.created', response: { id } },
				...[reasoning, ...items].map((item) => ({ type: 'response.output_item.done', item })),
				{
					type: `response.${incomplete_details ? 'incomplete' : 'completed'}`,
					response: { id, incomplete_details, usage },
				},
			],
			reply,
		);
	},
};

export const geminiApi = {
	path: /:streamGenerateContent$/,
	describe: describer((body) => ({
		tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map((tool) => tool.name),
		turns: [{ ...body.systemInstruction, role: 'system' }, ...body.contents].flatMap(({ role, parts = [] }) =>
			parts.map(({ text = '', functionResponse: result }) =>
				result
					? { role: 'tool', text: result.response.output ?? result.response.error }
					: { role: role === 'model' ? 'assistant' : role, text },
			),
		),
	})),
	send(response, _, reply) {
		const { text, calls } = split(reply);
		const parts = [
			...(text ? [{ text }] : []),
			...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
		];
		return sendEvents(response, [
			{
				candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }],
				usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 100, totalTokenCount: 1100 },
			},
		]);
	},
};

/** Gives a request the fields that it has in the Messages API's script. */
function describer(read) {
	return (raw, headers) => {
		const body = JSON.parse(raw);
		const { tools, turns } = read(body);
		const isSystem = ({ role }) => role === 'system' || role === 'developer';
		const join = (some) => some.map(({ text }) => text).join('\n');
		const talk = turns.filter((turn) => !isSystem(turn));
		const fresh = talk.slice(talk.findLastIndex(({ role }) => role === 'assistant') + 1);
		const results = fresh.filter(({ role }) => role === 'tool').map(({ text }) => ({ text }));
		return { body, headers, tools, system: join(turns.filter(isSystem)), all: join(talk), last: join(fresh), results };
	};
}

function textOf(content) {
	return typeof content === 'string' ? content : (content ?? []).map(({ text = '' }) => text).join('\n');
}

// A call whose input is a string has those very characters as its arguments, valid or not.
function split(reply) {
	const blocks = [reply.content].flat().map((block) => (typeof block === 'string' ? say(block) : block));
	return {
		text: blocks.map(({ text = '' }) => text).join(''),
		calls: blocks
			.filter(({ type }) => type === 'tool_use')
			.map(({ name, input }) => ({
				id: `call_${++serial}`,
				name,
				input,
				json: typeof input === 'string' ? input : JSON.stringify(input),
			})),
	};
}

// `isDropped` ends the stream after its first event.
async function sendEvents(response, events, { chunkDelayMs, isDropped } = {}) {
	response.writeHead(200, { 'content-type': 'text/event-stream' });
	for (const event of isDropped ? events.slice(0, 1) : events) {
		response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
		if (chunkDelayMs) await sleep(chunkDelayMs);
	}
	response.end();
}
