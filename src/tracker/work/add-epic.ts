import { renderPlan } from '../../plan/render.ts';
import { newDraftPath, planFileOf } from '../../plan/store.ts';
import { applyAcceptance } from '../accept/apply.ts';
import { previewAcceptance } from '../accept/preview.ts';
import { requireTitle } from './add.ts';
import type { Epic } from './epics.ts';
import type { Tracker } from '../db/database.ts';

export interface EpicRequest {
	title: string;
	description?: string;
	selfGuided?: boolean;
}

/** A paused epic with no tasks, made by accepting a plan that has none. */
export function addEpic(tracker: Tracker, { title, description = '', selfGuided }: EpicRequest): Epic {
	const text = renderPlan({
		title: requireTitle(title),
		mode: selfGuided ? 'self-guided' : 'pre-planned',
		created: new Date().toISOString(),
		body: asProse(description),
	});
	return tracker.change((files) => {
		const file = planFileOf(newDraftPath(tracker.project, title), Buffer.from(text));
		files.write(file.path, file.bytes);
		return applyAcceptance(tracker, previewAcceptance(tracker, file, { mayBeEmpty: true }), { paused: true });
	});
}

// Text that could open a section or swallow the rest of the plan is quoted, which ends it where the quote does.
function asProse(text: string): string {
	const lines = text
		.replaceAll('\0', '')
		.trim()
		.split(/\r\n?|\n/);
	const hasStructure = lines.some((line) => /^\s*(?:[#<>]|```|~~~|[=-]+\s*$)/.test(line));
	return (hasStructure ? lines.map((line) => `> ${line}`.trimEnd()) : lines).join('\n');
}
