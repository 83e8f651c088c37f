import type { PlanOps } from '../../plan/ops/schema.ts';
import { errorCode } from '../../system/errors.ts';
import { projectPath } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import { applyOps, previewOps } from '../../tracker/plans/ops.ts';
import type { Conversation, Next } from '../conversation.ts';
import { isYes } from '../dialogue.ts';

/** Shows what the planner's operations would do, and applies them on the user's yes. */
export async function runOpsApproval(conversation: Conversation, ops: PlanOps): Promise<Next> {
	const { project, tracker, dialogue, document, stored, notes } = conversation;
	for (;;) {
		const preview = previewOps(tracker, ops);
		const others = preview.files.filter(({ path }) => path !== document.file?.path);
		dialogue.emit({ type: 'ops_preview', preview, other_plans: others.map(({ path }) => projectPath(project, path)) });
		if (preview.files.length === 0) return undefined;

		const answer = await dialogue.ask({ kind: 'apply', text: 'Apply these operations?' });
		if (!isYes(answer)) {
			notes.push(prompt('planner-notes#ops-declined'));
			if (answer !== undefined) dialogue.notice('Nothing was changed.');
			return answer?.text ? { from: 'user', text: answer.text } : undefined;
		}
		try {
			applyOps(tracker, ops, preview);
		} catch (error) {
			if (errorCode(error) !== 'stale_preview') throw error;
			dialogue.notice('The plan changed since the preview, so here it is again.');
			continue;
		}
		notes.push(prompt('planner-notes#ops-applied'));
		stored.isWritable = true;
		document.refresh('planner');
		dialogue.notice(
			document.id ? `Applied to the file. \`fuel accept-plan ${document.id}\` updates the tasks to match.` : 'Applied.',
		);
		return undefined;
	}
}
