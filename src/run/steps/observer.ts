// Passes on what an agent does while it works on one question.
import type { AgentEvent, Usage } from '../../agents/agent.ts';
import { brief, noUsage } from '../../agents/failures.ts';
import type { Cost } from '../../tracker/runs/runs.ts';
import type { TaskEvent } from '../events/events.ts';
import { recordEvent } from '../events/recording.ts';
import { clip } from '../../system/words.ts';

const keptCharacters = 4000;
const maxHindrances = 5;

interface Listeners {
	runDir: string;
	emit: (event: TaskEvent) => void;
	onCost: (cost: Cost) => void;
	onFinding: (summary: string) => void;
}

/** A `usage` event is the question's total so far, of which the part that is new is stored at once. */
export function observer({ runDir, emit, onCost, onFinding }: Listeners): (event: AgentEvent) => void {
	const short = (text: string): string => clip(text, keptCharacters);
	const hindrances = new Set<string>();
	let charged = noUsage;

	const charge = (usage: Usage): void => {
		const cost_usd = usage.costUsd === null ? null : usage.costUsd - (charged.costUsd ?? 0);
		const input_tokens = usage.inputTokens - charged.inputTokens;
		const output_tokens = usage.outputTokens - charged.outputTokens;
		onCost({ cost_usd, input_tokens, output_tokens });
		charged = usage;
		emit({ type: 'spent', cost_usd, input_tokens, output_tokens });
	};
	const report = (summary: string): void => {
		if (hindrances.has(summary) || hindrances.size === maxHindrances) return;
		hindrances.add(summary);
		onFinding(summary);
		emit({ type: 'finding', message: summary });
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
				return emit({ type: 'activity', text: event.text });
			default:
				emit({
					type: 'activity',
					text: event.text,
					...(event.multiline && { multiline: short(event.multiline) }),
				});
				if (event.edit) recordEvent(runDir, { type: 'edit', old: short(event.edit.old), new: short(event.edit.new) });
		}
	};
}
