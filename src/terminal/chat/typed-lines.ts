// What a typed line means: a slash command, the answer to a question, or a message.
import type { Answer, Question } from '../../session/events.ts';
import type { PlanSession } from '../../session/plan-session.ts';
import { foldCase } from '../../system/words.ts';

/** The line is an answer only if `question` was showing while it was typed, and is still open. */
export function submitLine(session: PlanSession, line: string, question: Question | undefined): void {
	const { name, argument = '' } = commandIn(session, line) ?? {};
	const { status } = session.state();
	const open = status.type === 'question' ? status.question : undefined;
	// These two commands say what their questions ask.
	if (name === 'quit' && open?.kind === 'quit') session.answer(open.id, readAnswer(open, 'keep'));
	else if (name === 'mode' && argument && open?.kind === 'mode') session.answer(open.id, readAnswer(open, argument));
	else if (name) session.command(name, argument);
	else if (!question || !session.answer(question.id, readAnswer(question, line))) session.say(line, { attaches: true });
}

/** Whether a line that answers no question is a message, which comes back as an event when its turn comes. */
export function isMessage(session: PlanSession, line: string): boolean {
	return line.trim() !== '' && commandIn(session, line) === undefined;
}

export function readAnswer(question: Question, line: string): Answer {
	const { kind, options, recommended } = question;
	const text = line.trim();
	// An input method for Chinese or Japanese types letters and digits in their full-width forms.
	const word = text.normalize('NFKC');
	const [isYes, isNo] = [/^(y|yes)$/i.test(word), /^(n|no|)$/i.test(word)];
	if (options.length === 0) return isYes || isNo ? { yes: isYes } : { text };
	if (text === '') return { choices: recommended === null ? [] : [recommended] };
	if (kind === 'critique' && (isYes || /^all$/i.test(word))) return { choices: [...options.keys()] };
	if (kind === 'critique' && (isNo || /^none$/i.test(word))) return { choices: [] };
	const named = kind === 'quit' ? word.replace(/^(save|k)$/i, 'keep').replace(/^d$/i, 'discard') : word;
	const choices = choicesIn(named, question);
	if (choices) return { choices };
	// These name no mode, and say nothing about the plan either.
	return kind === 'mode' && (isYes || isNo || /^\d+$/.test(word)) ? { choices: [] } : { text };
}

/** The options that are named by number or label. Undefined for other words. */
function choicesIn(text: string, { options, multiple }: Question): number[] | undefined {
	const plain = (words: string): string => foldCase(words).replace(/\(recommended\)|[\s-]/g, '');
	const indexOf = (word: string): number => {
		const labelled = options.findIndex(({ label }) => plain(label) === plain(word));
		return labelled < 0 && /^\d+$/.test(word) && Number(word) <= options.length ? Number(word) - 1 : labelled;
	};
	const indexes = (multiple && indexOf(text) < 0 ? text.split(/[\s,、]+/).filter(Boolean) : [text]).map(indexOf);
	return indexes.includes(-1) ? undefined : [...new Set(indexes)];
}

/** Undefined for a message, which may well start with a slash: "/health returns 500". */
function commandIn({ commands }: PlanSession, line: string): { name: string; argument?: string } | undefined {
	const [, typed, argument] = /^\/([a-z-]+)(?: +(.+))?$/i.exec(line.trim()) ?? [];
	const name = typed?.toLowerCase().replace(/^exit$/, 'quit');
	const command = commands.find((candidate) => candidate.name === name);
	const takesArgument = command?.argument && (command.takesWords || !/\s/.test(argument ?? ''));
	return name && (takesArgument || !argument) ? { name, argument } : undefined;
}
