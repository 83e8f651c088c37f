// The planner's own tools. They run in Fuel's process, and none of them creates or releases work.
import * as z from 'zod';
import { defineTool, refusal, type Tool, type ToolReply } from '../../agents/tool.ts';
import { firstError } from '../../plan/check.ts';
import { type Finding, limits } from '../../plan/model.ts';
import { opsJsonSchema, parseOps } from '../../plan/ops/schema.ts';
import { explainError } from '../../system/errors.ts';
import { prompt } from '../../project/prompts.ts';
import { foldCase, listSome } from '../../system/words.ts';
import { listEpics } from '../../tracker/work/epics.ts';
import { previewOps } from '../../tracker/plans/ops.ts';
import { unfinishedStatuses } from '../../tracker/work/statuses.ts';
import { listTasks } from '../../tracker/work/tasks.ts';
import { previewDocument, runApproval } from '../approval/approval.ts';
import { findingsText, taskLine, unseenChanges } from './briefing.ts';
import type { Conversation } from '../conversation.ts';
import { runOpsApproval } from '../approval/ops-approval.ts';

const listLimit = 40;
const editsSchema = z.strictObject({
	edits: z.array(z.strictObject({ old: z.string().min(1), new: z.string() })).min(1),
});

export function plannerTools(conversation: Conversation): Tool[] {
	const list = defineTool('planner-tools#list_work', z.strictObject({ query: z.string().optional() }), ({ query }) =>
		listWork(conversation, query),
	);
	if (conversation.purpose === 'discuss') {
		return [
			{
				...defineTool('planner-tools#propose_ops', z.unknown(), (input) => proposeOps(conversation, input)),
				inputSchema: opsJsonSchema(),
			},
			list,
		];
	}
	return [
		defineTool(
			'planner-tools#write_plan',
			z.strictObject({
				markdown: z
					.string()
					.regex(/\S/)
					.max(limits.planBytes / 4),
			}),
			({ markdown }) => writePlan(conversation, () => markdown),
		),
		defineTool('planner-tools#edit_plan', editsSchema, ({ edits }) =>
			writePlan(conversation, (text) => applyEdits(text, edits)),
		),
		defineTool('planner-tools#propose_epic', z.object({}), () => proposeEpic(conversation)),
		list,
	];
}

/** Refuses a call that was made without knowing of an edit, and every other call of the same reply. */
function refuseIfBehind(conversation: Conversation): ToolReply | undefined {
	conversation.document.refresh();
	const changes = unseenChanges(conversation);
	conversation.isBehind ||= changes.length > 0;
	return conversation.isBehind ? refusal([prompt('planner-tools#behind'), ...changes].join('\n\n')) : undefined;
}

function writePlan(conversation: Conversation, produce: (text: string) => string | ToolReply): ToolReply {
	const { document, dialogue } = conversation;
	const result = refuseIfBehind(conversation) ?? produce(document.text);
	if (typeof result !== 'string') return result;
	try {
		const findings = document.write(result.endsWith('\n') ? result : `${result}\n`, 'planner');
		return { text: prompt('planner-tools#written', { name: document.name, findings: report(findings) }) };
	} catch (error) {
		const explained = explainError(error);
		if (!explained) throw error;
		dialogue.error({
			code: explained.code,
			message: `The plan could not be written. ${explained.message}`,
			hint: explained.hint,
		});
		return refusal(prompt('planner-tools#not-written', { reason: explained.message }));
	} finally {
		conversation.seen = document.text;
	}
}

function applyEdits(text: string, edits: z.output<typeof editsSchema>['edits']): string | ToolReply {
	if (text.trim() === '') return refusal(prompt('planner-tools#no-plan'));
	let result = text;
	for (const [index, edit] of edits.entries()) {
		const withEndings = (part: string): string => (text.includes('\r\n') ? part.replace(/\r?\n/g, '\r\n') : part);
		const pieces = result.split(result.includes(edit.old) ? edit.old : withEndings(edit.old));
		if (pieces.length !== 2)
			return refusal(prompt('planner-tools#bad-edit', { position: index + 1, matches: pieces.length - 1 }));
		result = pieces.join(withEndings(edit.new));
	}
	return result;
}

function proposeEpic(conversation: Conversation): ToolReply {
	const behind = refuseIfBehind(conversation);
	if (behind) return behind;
	const findings = previewDocument(conversation)?.acceptance.findings;
	if (!findings) return refusal(prompt('planner-tools#no-plan'));
	if (firstError(findings)) return refusal(prompt('planner-tools#has-errors', { findings: report(findings) }));
	// If it breaks the plan after this, sending that back could go round for ever with nobody asked.
	conversation.proposal = async () =>
		firstError(previewDocument(conversation)?.acceptance.findings ?? []) ? undefined : runApproval(conversation);
	return { text: prompt('planner-tools#proposed') };
}

function proposeOps(conversation: Conversation, input: unknown): ToolReply {
	// Items are removed by position, so the planner must have seen the file as it is.
	const behind = refuseIfBehind(conversation);
	if (behind) return behind;
	conversation.proposal = undefined;
	const ops = parseOps(input);
	previewOps(conversation.tracker, ops);
	conversation.proposal = () => runOpsApproval(conversation, ops);
	return { text: prompt('planner-tools#proposed') };
}

function listWork({ tracker }: Conversation, query = ''): ToolReply {
	const words = foldCase(query).split(' ');
	const matching = (lines: string[]): string =>
		listSome(
			lines.filter((line) => words.every((word) => foldCase(line).includes(word))),
			listLimit,
			'\n',
		) || '(none)';
	return tracker.use((db) => {
		const epics = listEpics(db)
			.reverse()
			.map(({ id, status, title, plan_file }) => `${id} [${status}] ${title.slice(0, 200)} (${plan_file})`);
		const tasks = listTasks(db, { statuses: unfinishedStatuses }).reverse().map(taskLine);
		return { text: prompt('planner-tools#work', { epics: matching(epics), tasks: matching(tasks) }) };
	});
}

function report(findings: readonly Finding[]): string {
	return findings.length > 0 ? findingsText(findings) : prompt('planner-tools#no-findings');
}
