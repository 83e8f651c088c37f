import { usageError } from '../system/errors.ts';
import { askAtOnce, canChat, withdrawQuestion } from '../terminal/chat/opening.ts';
import type { plan } from './catalog/planning.ts';
import type { Invocation } from './support/spec.ts';

export async function run(invocation: Invocation<typeof plan>): Promise<number> {
	const { args, options, json } = invocation;
	if (options.selfguided && options.preplanned) throw usageError('Choose one of --selfguided and --preplanned.');
	if (options.message?.trim() === '') throw usageError('--message needs some text.');
	const asksAtOnce =
		canChat(json) && args.plan === undefined && options.message === undefined && options.from === undefined;
	if (asksAtOnce) askAtOnce();
	try {
		return await (await import('./support/planning.ts')).openPlanning(invocation);
	} catch (error) {
		if (asksAtOnce) withdrawQuestion();
		throw error;
	}
}
