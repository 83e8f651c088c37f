// No tool here accepts a plan, adds work or releases it: those are the user's alone.
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { errorMessage, explainError } from '../../system/errors.ts';
import { findProject, refuseInsideRun } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import { claimTask } from '../../tracker/work/claim.ts';
import { finishForAgent } from '../../tracker/work/finish-for-agent.ts';
import { findTask } from '../../tracker/work/ids.ts';
import type { Tracker } from '../../tracker/db/database.ts';
import { withWork } from '../support/work.ts';
import { checkReply, readyReply, statusReply, taskReply } from './replies.ts';

const id = z.string().max(100);
const reads = { readOnlyHint: true, openWorldHint: false };
const writes = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

export function registerTools(server: McpServer, cwd: string): void {
	// Each call opens the project anew: the database may appear, be replaced or be migrated while the server waits.
	const answer = (work: (tracker: Tracker) => string): CallToolResult => {
		try {
			return { content: [{ type: 'text', text: withWork(findProject(cwd), work) }] };
		} catch (error) {
			return { isError: true, content: [{ type: 'text', text: describeFailure(error) }] };
		}
	};
	const change = (tool: string, work: (tracker: Tracker) => string): CallToolResult =>
		answer((tracker) => {
			refuseInsideRun(`mcp ${tool}`, '.', cwd);
			return work(tracker);
		});

	server.registerTool(
		'list_ready',
		{
			description: prompt('mcp#list_ready'),
			inputSchema: { epic: id.optional(), limit: z.int().min(1).max(50).default(10) },
			annotations: reads,
		},
		(input) => answer((tracker) => readyReply(tracker, input)),
	);
	server.registerTool(
		'show_task',
		{
			description: prompt('mcp#show_task'),
			inputSchema: { id, offset: z.int().min(0).max(1e9).default(0) },
			annotations: reads,
		},
		(input) => answer((tracker) => taskReply(tracker, findTask(tracker, input.id), input.offset)),
	);
	server.registerTool(
		'claim_task',
		{ description: prompt('mcp#claim_task'), inputSchema: { id }, annotations: writes },
		(input) =>
			change('claim_task', (tracker) =>
				statusReply(claimTask(tracker, findTask(tracker, input.id).id, { forAgent: true })),
			),
	);
	server.registerTool(
		'finish_task',
		{
			description: prompt('mcp#finish_task'),
			inputSchema: {
				id,
				summary: z.string().max(2000).optional(),
				commit: z
					.string()
					.regex(/^[0-9a-f]{4,64}$/i)
					.optional(),
			},
			annotations: writes,
		},
		({ id: reference, summary, commit }) =>
			change('finish_task', (tracker) =>
				statusReply(finishForAgent(tracker, findTask(tracker, reference).id, { reason: summary, commit })),
			),
	);
	server.registerTool(
		'check_plan',
		{
			description: prompt('mcp#check_plan'),
			inputSchema: { plan: z.string().max(1000).optional(), markdown: z.string().optional() },
			annotations: reads,
		},
		(input) => answer((tracker) => checkReply(tracker, cwd, input)),
	);
}

// A refusal's usual hint names the command that lifts it, which an agent with a shell would go and run.
function describeFailure(error: unknown): string {
	const known = explainError(error);
	const hint = known?.code === 'not_ready' ? prompt('mcp#ask_user') : known?.hint;
	return [(known?.message ?? errorMessage(error)).slice(0, 4000), hint].filter(Boolean).join('\n');
}
