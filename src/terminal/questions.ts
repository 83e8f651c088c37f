// A step's question, and the reading of what the user types in answer.
import type { OpenQuestion } from '../tracker/work/readiness.ts';
import type { TaskQuestion } from '../tracker/work/tasks.ts';
import { yellow } from './style.ts';
import { cleanLine, reveal } from './text.ts';

export function questionLines({ text, choices, check }: TaskQuestion): string[] {
	const commandLines = (mark: string, command: string): string[] =>
		reveal(command)
			.split('\n')
			.map((line) => `  ${mark} ${cleanLine(line)}`);
	return [
		yellow(cleanLine(text)),
		...choices.map((choice, index) => `  ${index + 1}. ${cleanLine(choice)}`),
		...(check
			? [
					`It proposes another check for ${check.criteria.join(', ')}:`,
					...commandLines('-', check.old),
					...commandLines('+', check.new),
				]
			: []),
	];
}

export function askingLines({ task_id, question, hint }: OpenQuestion): string[] {
	return [`${task_id} asks:`, ...[...questionLines(question), hint].map((line) => `  ${line}`)];
}

/** True is a yes to the check that is proposed. A number stands for its choice. */
export function readReply(question: TaskQuestion | null, typed: string): string | true {
	const word = typed.normalize('NFKC').trim();
	if (question?.check && /^y(es)?[.!]?$/i.test(word)) return true;
	const isNumber = /^\d+$/.test(word) && !question?.choices.includes(word);
	return (isNumber && question?.choices[Number(word) - 1]) || typed;
}
