// Fresh read-only contexts that search side by side, so that the planner's own holds only their conclusions.
// Claude Code's subagents would do, but they can make worktrees, pick models and load the user's definitions.
import * as z from 'zod';
import { defineTool, type Tool } from '../../agents/tool.ts';
import type { Project } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import { oneLine } from '../../system/words.ts';
import type { SessionEvent } from '../events.ts';
import { sideEventsOf } from './activity.ts';
import { Planner } from './planner.ts';
import type { PlannerSettings } from './settings.ts';

const schema = z.strictObject({ questions: z.array(z.string().min(1)).min(1).max(4) });

interface Sender {
	project: Project;
	settings: PlannerSettings;
	/** The planner that their calls and their cost count for. */
	planner: () => Planner;
	emit: (event: SessionEvent) => void;
}

export function scoutTool(sender: Sender): Tool {
	return defineTool('planner-tools#scout', schema, async ({ questions }, signal) => {
		const answers = await Promise.all(
			questions.map((question, index) => sendScout(sender, index + 1, question, signal)),
		);
		return answers.join('\n\n');
	});
}

async function sendScout(sender: Sender, number: number, question: string, signal?: AbortSignal): Promise<string> {
	const { project, settings, emit } = sender;
	const planner = sender.planner();
	const scout = new Planner(project, settings, { systemPrompt: prompt('scout') });
	const show = (event: SessionEvent): void =>
		emit(event.type === 'activity' ? { ...event, text: `Scout ${number}: ${event.text}` } : event);
	const stop = (): void => scout.interrupt();
	signal?.addEventListener('abort', stop);
	show({ type: 'activity', text: oneLine(question).slice(0, 200) });
	try {
		const { text, failure } = await scout.send(
			() => ({ text: prompt('planner-notes#scout-request', { question }), images: [] }),
			(event) => {
				if (event.type === 'tool') planner.countCall();
				sideEventsOf(project, scout.rules, event).forEach(show);
			},
		);
		if (failure && failure.kind !== 'aborted') show({ type: 'activity', text: failure.message });
		const answer = failure ? prompt('planner-tools#scout-failed', { reason: failure.message }) : text;
		return prompt('planner-tools#scouted', { number, answer });
	} finally {
		signal?.removeEventListener('abort', stop);
		planner.addUsage(scout.usage);
		await scout.close();
	}
}
