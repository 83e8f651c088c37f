import { findPlan } from '../plan/store.ts';
import { requireOwnPlan } from '../session/draft/resume.ts';
import { cleanLine } from '../terminal/text.ts';
import type { planDiscuss } from './catalog/planning.ts';
import { holdConversation } from './support/conversation.ts';
import type { Invocation } from './support/spec.ts';

export function run({ args, options, project, cwd, json }: Invocation<typeof planDiscuss>): Promise<number> {
	const file = requireOwnPlan(project, findPlan(project, args.plan, cwd));
	const opening = `What would you like to discuss about "${cleanLine(file.plan.title)}"?`;
	const firstMessage = options.message?.trim() ? { text: options.message } : undefined;
	return holdConversation({
		project,
		cwd,
		json,
		file,
		opening,
		firstMessage,
		purpose: 'discuss',
		model: options.model,
	});
}
