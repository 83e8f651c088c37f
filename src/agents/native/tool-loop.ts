import * as z from 'zod';
import { prompt } from '../../project/prompts.ts';
import { describeCall } from '../activity.ts';
import type { AgentRequest, Failure, Usage } from '../agent.ts';
import { brief } from '../failures.ts';
import { finalJson } from '../final-json.ts';
import { readRules } from '../rules/rules.ts';
import { callTool, type Tool } from '../tool.ts';
import { toolsFor } from './tools.ts';
import type { Connection, Conversation, ToolCall, ToolResult } from './types.ts';

type Outcome = { status: 'answered'; output: unknown; text: string } | { status: 'failed'; failure: Failure };

const answerTool = 'answer';
const maxTruncations = 3;
const fields = z.record(z.string(), z.unknown());

/** Lets the model call tools until it answers. `usage` grows as it goes, so that it survives a thrown error. */
export async function runToolLoop(
	connection: Connection,
	request: AgentRequest,
	maxTurns: number,
	usage: Usage,
): Promise<Outcome> {
	const rules = readRules(request);
	const tools = toolsFor({ ...request, ...rules });
	const { $schema: _, ...inputSchema } = request.schema;
	const send = connection.open(`${rules.instruct(request.systemPrompt)}\n\n${prompt('tools#system')}`, [
		...tools,
		{ name: answerTool, description: prompt('tools#answer'), inputSchema },
	]);
	const record = (event: object): void => request.log('stdout', `${JSON.stringify(event)}\n`);
	const fail = (failure: Failure): Outcome => ({ status: 'failed', failure });

	let next: Parameters<Conversation>[0] = { results: [], text: request.prompt };
	let truncations = 0;
	for (let turn = 1; turn <= maxTurns; turn++) {
		const reply = await send(next, request);
		record({ type: 'reply', ...reply });
		usage.inputTokens += reply.inputTokens;
		usage.outputTokens += reply.outputTokens;
		const { text, calls, end } = reply;
		if (end === 'refused') {
			const message = `The model refused${text ? `: ${brief(text)}` : '.'}`;
			return fail({ kind: 'api', message, hint: 'Reword the task, or give it to another agent.' });
		}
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
			const result = await useTool(tools, call, request);
			record({ type: 'tool_result', ...result });
			results.push(result);
		}
		if (answer && results.length === 0) return { status: 'answered', output: answer.input, text };
		if (answer) results.push({ id: answer.id, text: prompt('tools#answer-alone'), isError: true });
		next = { results, text: turn === maxTurns - 1 ? prompt('tools#last-turn') : undefined };
	}
	const message = `The model made ${maxTurns} requests without answering.`;
	return fail({ kind: 'budget', message, hint: "Raise the agent's max_turns, or split the task." });
}

async function useTool(tools: Tool[], { id, name, input }: ToolCall, request: AgentRequest): Promise<ToolResult> {
	const given = fields.safeParse(input).data;
	if (!given) return { id, text: prompt('tools#not-json'), isError: true };
	request.onActivity(describeCall(name, given, request.cwd));
	const { text, isError = false } = await callTool(tools, name, given);
	return { id, text: text || prompt('tools#nothing'), isError };
}
