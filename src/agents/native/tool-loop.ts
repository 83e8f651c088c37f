import * as z from 'zod';
import { prompt } from '../../project/prompts.ts';
import type { AgentRequest, Failure, Usage } from '../agent.ts';
import { brief, refused, silent } from '../failures.ts';
import { finalJson } from '../json-lines.ts';
import { withNamedFiles } from '../named-files.ts';
import type { Rules } from '../rules/rules.ts';
import { callTool, type Tool } from '../tool.ts';
import { toolsFor } from '../workspace-tools.ts';
import type { Api, Connection, Conversation, Reply, ToolCall, ToolResult, Turn } from './types.ts';

type Finish = { status: 'answered'; output: unknown; text: string } | { status: 'failed'; failure: Failure };

const answerTool = 'answer';
const maxTruncations = 3;
const rejection = z.object({ status: z.literal([400, 404, 413, 415, 422, 500]) });
const fields = z.record(z.string(), z.unknown());

/** Lets the model call tools until it answers. `usage` grows as it goes, so that it survives a thrown error. */
export async function runToolLoop(
	connection: Connection,
	request: Parameters<typeof toolsFor>[0] & Rules,
	{ title, settings: { max_turns: maxTurns, idle_minutes } }: Api,
	usage: Usage,
): Promise<Finish> {
	const tools = toolsFor(request);
	const { $schema: _, ...inputSchema } = request.schema;
	const send = connection.open(`${request.instruct(request.systemPrompt)}\n\n${prompt('tools#system')}`, [
		...tools,
		{ name: answerTool, description: prompt('tools#answer'), inputSchema },
	]);
	const record = (event: object): void => request.log('stdout', `${JSON.stringify(event)}\n`);
	const fail = (failure: Failure): Finish => ({ status: 'failed', failure });

	let next: Turn = { results: [], text: withNamedFiles(request.prompt, request, request).message };
	let truncations = 0;
	const idleMs = Math.ceil(idle_minutes * 60_000);
	for (let turn = 1; turn <= maxTurns; turn++) {
		const reply = await exchange(send, next, request, idleMs);
		if (!reply) return fail(silent(title, idleMs));
		record({ type: 'reply', ...reply });
		usage.inputTokens += reply.inputTokens;
		usage.outputTokens += reply.outputTokens;
		const { text, calls, end } = reply;
		request.onEvent({ type: 'usage', usage: { ...usage } });
		if (text) request.onEvent({ type: 'said', text });
		if (end === 'refused') return fail(refused(brief(text)));
		truncations = end === 'truncated' ? truncations + 1 : 0;
		if (truncations === maxTruncations) {
			const message = `The model's reply was cut off ${maxTruncations} times in a row.`;
			return fail({ kind: 'too_long', message, hint: "Raise the agent's max_output_tokens, or split the task." });
		}
		if (end === 'truncated') {
			// Half a call is never run: it could write half a file.
			next = { results: [], text: prompt('tools#truncated') };
			continue;
		}
		if (calls.length === 0) return { status: 'answered', output: finalJson(text), text };

		const answer = calls.find(({ name, input }) => name === answerTool && fields.safeParse(input).success);
		const results: ToolResult[] = [];
		for (const call of calls.filter((other) => other !== answer)) {
			request.signal.throwIfAborted();
			const result = await useTool(tools, call);
			record({ type: 'tool_result', ...result, image: result.image?.mimeType });
			results.push(result);
		}
		if (answer && results.length === 0) return { status: 'answered', output: answer.input, text };
		if (answer) results.push({ id: answer.id, text: prompt('tools#answer-alone'), isError: true });
		next = { results, text: turn === maxTurns - 1 ? prompt('tools#last-turn') : undefined };
	}
	const message = `The model made ${maxTurns} requests without answering.`;
	return fail({ kind: 'budget', message, hint: "Raise the agent's max_turns, or split the task." });
}

/** Undefined if the model said nothing for too long. */
async function exchange(
	send: Conversation,
	turn: Turn,
	request: AgentRequest,
	idleMs: number,
): Promise<Reply | undefined> {
	const idle = new AbortController();
	const timer = setTimeout(() => idle.abort(), idleMs);
	const signal = AbortSignal.any([request.signal, idle.signal]);
	const watch = { signal, log: request.log, onProgress: () => void timer.refresh() };
	try {
		return await send(turn, watch).catch((error: unknown) => {
			// Not every model sees images, and no server says so beforehand.
			if (!turn.results.some(({ image }) => image) || !rejection.safeParse(error).success) throw error;
			const unseen = { image: undefined, text: prompt('tools#image-refused'), isError: true };
			return send(
				{ ...turn, results: turn.results.map((each) => (each.image ? { ...each, ...unseen } : each)) },
				watch,
			);
		});
	} catch (error) {
		if (idle.signal.aborted) return undefined;
		throw error;
	} finally {
		clearTimeout(timer);
	}
}

async function useTool(tools: Tool[], { id, name, input }: ToolCall): Promise<ToolResult> {
	if (!fields.safeParse(input).success) return { id, text: prompt('tools#not-json'), isError: true };
	return { id, ...(await callTool(tools, name, input)) };
}
