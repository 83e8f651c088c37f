import * as z from 'zod';
import type { Handlers, Permission } from '../../agents/claude/control.ts';
import { readTools } from '../../agents/claude/read-only.ts';
import { prompt } from '../../project/prompts.ts';
import type { Conversation } from '../conversation.ts';
import { answerText, isYes, type NewQuestion } from '../dialogue.ts';
import { reachOfCall } from '../../agents/paths.ts';

const questionsSchema = z.object({
	questions: z.array(
		z.object({
			question: z.string(),
			multiSelect: z.boolean().default(false),
			options: z.array(z.object({ label: z.string(), description: z.string().default('') })),
		}),
	),
});

/** Decides each call of a built-in tool. Whatever is not a read or a question is denied. */
export function planningPermit(conversation: Conversation): NonNullable<Handlers['permit']> {
	const allowed = new Set<string>();
	return async (tool, input, signal) => {
		if (tool === 'AskUserQuestion') return askPlannersQuestions(conversation, input, signal);
		if (!readTools.includes(tool)) return deny('not-allowed');
		const { path, place } = reachOfCall({ cwd: conversation.project.root }, tool, input);
		if (place === 'secret') return deny('secret');
		if (place === 'outside' && !allowed.has(path)) {
			const text = `Claude wants to read ${path}, which is outside the project. Allow it?`;
			const answer = await conversation.dialogue.ask({ kind: 'read', text }, signal);
			if (!isYes(answer)) return deny('read-refused', { feedback: answer?.text ?? '' });
			allowed.add(path);
		}
		return { behavior: 'allow', updatedInput: input };
	};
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
		stored.remember('planner', text);
		stored.remember('user', words);
	}
	return { behavior: 'allow', updatedInput: { ...input, answers: Object.fromEntries(answers) } };
}

export function deny(reason: string, values?: Record<string, string>): Permission {
	return { behavior: 'deny', message: prompt(`planner-notes#${reason}`, values).trim() };
}
