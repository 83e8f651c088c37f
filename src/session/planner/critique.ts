// A second opinion: a fresh read-only Claude that gets the plan and the user's words, and none of the planner's reasoning.
import * as z from 'zod';
import type { Usage } from '../../agents/agent.ts';
import { FuelError } from '../../system/errors.ts';
import type { Project } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import type { SessionEvent } from '../events.ts';
import { Planner, type PlannerEvent } from './planner.ts';
import { sideEventsOf } from './activity.ts';
import type { PlannerSettings } from './settings.ts';

const findingSchema = z.object({
	kind: z.enum(['wrong_assumption', 'missing_step', 'task_too_large', 'check_cannot_fail', 'other']),
	severity: z.enum(['high', 'medium', 'low']),
	item: z.string().nullable(),
	problem: z.string().min(1),
	evidence: z.string(),
	suggestion: z.string(),
});
const critiqueSchema = z.object({ findings: z.array(findingSchema).max(30) });

export type CritiqueFinding = z.output<typeof findingSchema>;

interface CritiqueRequest {
	project: Project;
	settings: PlannerSettings;
	markdown: string;
	/** The user's own, if there was a conversation. */
	words: string | undefined;
	signal: AbortSignal;
	/** What it reads, and retries. */
	onEvent: (event: SessionEvent) => void;
}

/** `findings` is undefined when the signal stopped it. */
export async function critiquePlan({
	project,
	settings,
	markdown,
	words,
	signal,
	onEvent,
}: CritiqueRequest): Promise<{ findings: CritiqueFinding[] | undefined; usage: Usage }> {
	const critic = new Planner(project, settings, {
		systemPrompt: prompt('critique'),
		jsonSchema: z.toJSONSchema(critiqueSchema, { target: 'draft-7' }),
	});
	const show = (event: PlannerEvent): void => sideEventsOf(project, critic.rules, event).forEach(onEvent);
	const said = words ? `\n\n${prompt('planner-notes#critique-words', { words })}` : '';
	const stop = (): void => void critic.close();
	signal.addEventListener('abort', stop);
	try {
		for (const text of [
			prompt('planner-notes#critique-request', { markdown }) + said,
			prompt('planner-notes#critique-repair'),
		]) {
			const { output, failure } = await critic.send(() => ({ text, images: [] }), show);
			if (signal.aborted) return { findings: undefined, usage: critic.usage };
			if (failure) throw new FuelError(failure.kind, failure.message, { hint: failure.hint });
			const findings = critiqueSchema.safeParse(output).data?.findings;
			if (findings) return { findings, usage: critic.usage };
		}
		throw new FuelError('bad_critique', 'The reviewer returned no usable findings after two attempts.', {
			hint: 'Try again.',
		});
	} finally {
		signal.removeEventListener('abort', stop);
		await critic.close();
	}
}

export function findingText({ kind, item, problem, evidence, suggestion }: CritiqueFinding): string {
	return `- ${item ? `${item}, ` : ''}${kind.replaceAll('_', ' ')}: ${[problem, evidence, suggestion].filter(Boolean).join('\n  ')}`;
}
