// Passes on what an agent does while it works on one question.
import { join } from 'node:path';
import type { AgentEvent, Usage } from '../../agents/agent.ts';
import { brief, noUsage } from '../../agents/failures.ts';
import { addHistoryEntry, addStepCost } from '../../tracker/runs/rows.ts';
import { recordEvent } from '../recording.ts';
import { clip } from '../../system/words.ts';
import type { Step } from './step.ts';

const keptCharacters = 4000;
const mostHindrances = 5;

/** A `usage` event is the question's total so far, of which the part that is new is stored at once. */
export function observer({ db, runId, number, task, progress, site, guard }: Step): (event: AgentEvent) => void {
	const runDir = join(db.project.runsDir, runId);
	const short = (text: string): string => clip(text, keptCharacters);
	const hindrances = new Set<string>();
	let charged = noUsage;

	const charge = (usage: Usage): void => {
		const cost_usd = usage.costUsd === null ? null : usage.costUsd - (charged.costUsd ?? 0);
		const input_tokens = usage.inputTokens - charged.inputTokens;
		const output_tokens = usage.outputTokens - charged.outputTokens;
		db.change(() => {
			addStepCost(db, runId, number, { cost_usd, input_tokens, output_tokens });
			guard.spend(cost_usd ?? 0);
		});
		charged = usage;
		site.emit({ type: 'spent', cost_usd, input_tokens, output_tokens });
	};
	const report = (summary: string): void => {
		if (hindrances.has(summary) || hindrances.size === mostHindrances) return;
		hindrances.add(summary);
		const entry = { run_id: runId, iteration: progress.iteration, author: 'fuel' as const, summary, details: [] };
		db.change(() => addHistoryEntry(db, task.id, entry));
		site.emit({ type: 'finding', message: summary });
	};

	return (event) => {
		switch (event.type) {
			case 'usage':
				return charge(event.usage);
			case 'hindered':
				return report(brief(event.text));
			case 'said':
				return recordEvent(runDir, event);
			case 'result':
				return recordEvent(runDir, { type: 'result', text: short(event.text), is_error: event.isError });
			case 'retry':
				return site.emit({ type: 'activity', text: event.text });
			default:
				site.emit({
					type: 'activity',
					text: event.text,
					...(event.multiline && { multiline: short(event.multiline) }),
				});
				if (event.edit) recordEvent(runDir, { type: 'edit', old: short(event.edit.old), new: short(event.edit.new) });
		}
	};
}
