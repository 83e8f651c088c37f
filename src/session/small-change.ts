// The first step of `fuel do`: a short plan, from the planner or from the user's own check.
import { asProse, renderPlan, splitTitle } from '../plan/write/render.ts';
import { prompt } from '../project/prompts.ts';
import { runApproval } from './approval/approval.ts';
import type { Conversation } from './conversation.ts';
import type { SmallChange } from './options.ts';
import { collectAttachments } from './planner/attachments.ts';
import type { Exchange } from './planner/exchange.ts';

export async function planSmallChange(
	conversation: Conversation,
	exchange: Exchange,
	change: SmallChange,
): Promise<void> {
	const { project, cwd, dialogue, document, stored, isAttended } = conversation;
	const { issue, verify, text = issue?.text ?? '' } = change;
	if (verify.length > 0) {
		stored.addImages(collectAttachments(project, exchange.planner.rules, cwd, text).images);
		document.write(oneTaskPlan(change), 'fuel');
		return exchange.follow(await runApproval(conversation));
	}
	const undecided = prompt(`planner-notes#${isAttended ? 'small-change-ask' : 'small-change-alone'}`);
	const preamble = [issue?.preamble ?? [], prompt('planner-notes#small-change', { undecided })].flat().join('\n\n');
	await exchange.tell({ from: 'user', text, preamble, attaches: true });
	// The planner's question is stored only beside a plan.
	if (!isAttended && !document.hasPlan && dialogue.status.type !== 'end') document.write(oneTaskPlan(change), 'fuel');
}

function oneTaskPlan({ text, issue, verify }: SmallChange): string {
	const { title, description } = splitTitle(text ?? issue?.title ?? '');
	const quoted = issue && prompt('run/notices#issue', { text: issue.content.replace(/^/gm, '> ') });
	const task = { key: 'T1', title, verify, description: [description, quoted].filter(Boolean).join('\n\n') };
	return renderPlan({ title, mode: 'pre-planned', body: asProse(title), tasks: [task] });
}
