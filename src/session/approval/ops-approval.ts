import type { PlanOps } from '../../plan/ops/schema.ts';
import { errorCode } from '../../system/errors.ts';
import { projectPath } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import { applyOps, previewOps } from '../../tracker/plans/ops.ts';
import { type Conversation, type Outcome, wait } from '../conversation.ts';
import { feedbackIn, isYes } from '../dialogue.ts';

/** Shows what the planner's operations would do, and applies them on the user's yes. */
export async function runOpsApproval(conversation: Conversation, ops: PlanOps): Promise<Outcome> {
	const { project, dialogue, document, notes } = conversation;
	for (;;) {
		const preview = previewOps(project, ops);
		const others = preview.files.filter(({ path }) => path !== document.file?.path);
		dialogue.emit({ type: 'ops_preview', preview, other_plans: others.map(({ path }) => projectPath(project, path)) });
		if (preview.files.length === 0) return wait;

		const answer = await dialogue.ask({ kind: 'apply', text: 'Apply these operations?' });
		if (!isYes(answer)) {
			notes.push(prompt('planner-notes#ops-declined'));
			const feedback = feedbackIn(answer);
			if (answer !== undefined) dialogue.notice('Nothing was changed.');
			return feedback ? { next: 'tell', from: 'user', text: feedback } : wait;
		}
		try {
			applyOps(project, ops, preview);
		} catch (error) {
			if (errorCode(error) !== 'stale_preview') throw error;
			dialogue.notice('The plan changed since the preview, so here it is again.');
			continue;
		}
		notes.push(prompt('planner-notes#ops-applied'));
		document.storesHistory = true;
		document.refresh('planner');
		dialogue.notice(
			document.id
				? `Applied to the file. \`fuel accept-plan ${document.id}\` brings the tasks in line with it.`
				: 'Applied.',
		);
		return wait;
	}
}
