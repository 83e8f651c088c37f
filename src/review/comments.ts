import * as z from 'zod';
import { prompt } from '../project/prompts.ts';
import type { Comment } from './protocol.ts';

/** A comment as far as it has been typed. */
export const typedSchema = z.object({
	id: z.uuid(),
	quote: z.string(),
	line: z.int().positive().nullable(),
	revision: z.int().nonnegative(),
	text: z.string().trim(),
}) satisfies z.ZodType<Comment>;

export const commentSchema = typedSchema.extend({ text: z.string().trim().min(1, 'A comment needs some text.') });

/** All comments as one message, for a reader who has the `current` revision. */
export function listComments(comments: readonly Comment[], current: number): string {
	const entries = comments.map(({ quote, line, revision, text }, index) => {
		const number = index + 1;
		if (line === null) return prompt('review#whole', { number, text });
		const place = prompt(revision === current ? 'review#current' : 'review#earlier', { line });
		return prompt('review#passage', { number, place, quote: quote.replace(/^/gm, '> '), text });
	});
	return entries.join('\n\n');
}
