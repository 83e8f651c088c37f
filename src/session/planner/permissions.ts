import * as z from 'zod';
import type { Handlers, Permission } from '../../agents/claude/control.ts';
import { readTools, webTools } from '../../agents/claude/read-only.ts';
import { type Area, reachOfCall, textOf } from '../../agents/paths.ts';
import { prompt } from '../../project/prompts.ts';
import { oneLine } from '../../system/words.ts';
import type { Conversation } from '../conversation.ts';
import { answerText, isYes, type NewQuestion } from '../dialogue.ts';
import type { Answer } from '../events.ts';

const questionsSchema = z.object({
	questions: z.array(
		z.object({
			question: z.string(),
			multiSelect: z.boolean().default(false),
			options: z.array(z.object({ label: z.string(), description: z.string().default('') })),
		}),
	),
});

export type Permit = NonNullable<Handlers['permit']>;

/** Whether the web is open to the planner: not at all, with the user's leave, or without a question. */
export type WebAccess = 'off' | 'ask' | 'allow';

/** Decides each call of a built-in tool. Whatever is not a read, a use of the web or a question is denied. */
export function planningPermit(conversation: Conversation, area: Area, web: WebAccess): Permit {
	// What was allowed, or is being asked: calls come side by side.
	const asked = new Map<string, Promise<Answer | undefined>>();
	return async (tool, input, signal) => {
		if (tool === 'AskUserQuestion') return askPlannersQuestions(conversation, input, signal);
		const isWeb = webTools.includes(tool) && web !== 'off';
		const reach = readTools.includes(tool) ? reachOfCall(area, tool, input) : undefined;
		if (isWeb && web === 'allow') return { behavior: 'allow', updatedInput: input };
		if (!isWeb && reach?.place !== 'outside') return insideOnly(area)(tool, input, signal);

		const { key, ...question } = reach ? readQuestion(reach.path) : webQuestion(tool, input);
		const pending = asked.get(key) ?? conversation.dialogue.ask(question, signal);
		asked.set(key, pending);
		const answer = await pending;
		if (isYes(answer)) return { behavior: 'allow', updatedInput: input };
		asked.delete(key);
		return deny(`${question.kind}-refused`, { feedback: answer?.text ?? '' });
	};
}

/** For a model with nobody to ask. */
export function insideOnly(area: Area): Permit {
	return (tool, input) => {
		const place = readTools.includes(tool) ? reachOfCall(area, tool, input).place : 'outside';
		return place === 'inside'
			? { behavior: 'allow', updatedInput: input }
			: deny(place === 'outside' ? 'not-allowed' : place);
	};
}

function readQuestion(path: string): NewQuestion & { key: string } {
	return { key: path, kind: 'read', text: `Claude wants to read ${path}, which is outside the project. Allow it?` };
}

// The whole address or query is shown, as it is what leaves the machine.
function webQuestion(tool: string, input: Record<string, unknown>): NewQuestion & { key: string } {
	if (tool === 'WebSearch') {
		const text = `Claude wants to search the web for "${oneLine(textOf(input.query))}". Allow searches in this conversation?`;
		return { key: '?', kind: 'web', text };
	}
	const { host, href } = new URL(textOf(input.url));
	return { key: host, kind: 'web', text: `Claude wants to read ${href}. Allow ${host} in this conversation?` };
}

async function askPlannersQuestions(
	{ dialogue, stored, notes }: Conversation,
	input: Record<string, unknown>,
	signal: AbortSignal,
): Promise<Permission> {
	const parsed = questionsSchema.safeParse(input);
	if (!parsed.success) return { behavior: 'deny', message: z.prettifyError(parsed.error) };
	const answers = new Map<string, string>();
	for (const { question: text, options, multiSelect: multiple } of parsed.data.questions) {
		const marked = options.findIndex(({ label }) => /\(recommended\)/i.test(label));
		const question: NewQuestion = {
			kind: 'planner',
			text,
			options,
			multiple,
			recommended: multiple && marked < 0 ? null : Math.max(0, marked),
		};
		const answer = await dialogue.ask(question, signal);
		if (answer === undefined) {
			// With the next message, as a stopped turn hears nothing more.
			for (const [asked, given] of answers) notes.push(prompt('planner-notes#answered', { asked, given }));
			return deny('unanswered');
		}
		const words = answerText(question, answer);
		answers.set(text, words);
		stored.remember('planner', text, { kind: 'question' });
		stored.remember('user', words);
	}
	return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
}

function deny(reason: string, values?: Record<string, string>): Permission {
	return { behavior: 'deny', message: prompt(`planner-notes#${reason}`, values).trim() };
}
