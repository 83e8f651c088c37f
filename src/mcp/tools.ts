// No tool here accepts a plan, adds work or releases it: those are the user's alone.
import * as z from 'zod';
import { defineTool, refusal, type Tool } from '../agents/tool.ts';
import { errorMessage, explainError } from '../system/errors.ts';
import { refuseInsideRun } from '../project/project.ts';
import { prompt } from '../project/prompts.ts';
import { claimTask } from '../tracker/work/readiness.ts';
import { finishForAgent } from '../tracker/changes/finish-for-agent.ts';
import { findTask } from '../tracker/work/ids.ts';
import type { Database } from '../tracker/db/database.ts';
import { Tracker, type TrackerOptions } from '../tracker/tracker.ts';
import { checkReply, readyReply, statusReply, taskReply } from './replies.ts';

const id = z.string().max(100);
const commit = z.string().regex(/^[0-9a-f]{4,64}$/i);

export function mcpTools({ cwd, env }: TrackerOptions): (Tool & { annotations: Record<string, boolean> })[] {
	const tool = <Shape extends z.ZodRawShape>(
		name: string,
		use: 'reads' | 'writes',
		shape: Shape,
		work: (db: Database, input: z.output<z.ZodObject<Shape>>) => string,
	): ReturnType<typeof mcpTools>[number] => ({
		annotations: { readOnlyHint: use === 'reads', destructiveHint: false, openWorldHint: false },
		...defineTool(`mcp#${name}`, z.object(shape), (input) => {
			try {
				if (use === 'writes') refuseInsideRun(`mcp ${name}`, env, '.', cwd);
				// Each call opens the project anew: the database may appear, be replaced or be migrated while the server waits.
				return new Tracker({ cwd, env }).use((db) => work(db, input));
			} catch (error) {
				return refusal(describeFailure(error));
			}
		}),
	});
	return [
		tool('list_ready', 'reads', { epic: id.optional(), limit: z.int().min(1).max(50).default(10) }, readyReply),
		tool('show_task', 'reads', { id, offset: z.int().min(0).max(1e9).default(0) }, (db, input) =>
			taskReply(db, findTask(db, input.id), input.offset),
		),
		tool('claim_task', 'writes', { id }, (db, input) =>
			statusReply(claimTask(db, findTask(db, input.id).id, { forAgent: true })),
		),
		tool(
			'finish_task',
			'writes',
			{ id, summary: z.string().max(2000).optional(), commit: commit.optional() },
			(db, input) =>
				statusReply(finishForAgent(db, findTask(db, input.id).id, { reason: input.summary, commit: input.commit })),
		),
		tool(
			'check_plan',
			'reads',
			{ plan: z.string().max(1000).optional(), markdown: z.string().optional() },
			(db, input) => checkReply(db, cwd, input),
		),
	];
}

// A refusal's usual hint names the command that lifts it, which an agent with a shell would go and run.
function describeFailure(error: unknown): string {
	const known = explainError(error);
	const hint = known?.code === 'not_ready' ? prompt('mcp#ask_user') : known?.hint;
	return [(known?.message ?? errorMessage(error)).slice(0, 4000), hint].filter(Boolean).join('\n');
}
