import { readConversation } from '../../project/conversations.ts';
import type { Database } from '../db/database.ts';
import { addCost, type Cost, noCost } from './runs.ts';

/** Of its planning and all its runs, also those that failed or were pruned. */
export interface EpicCost extends Cost {
	planning_cost_usd: number;
}

const spent = 'cost_usd, input_tokens, output_tokens';

export function costOfEpic(db: Database, epicId: string): EpicCost {
	const { costUsd = 0, inputTokens = 0, outputTokens = 0 } = readConversation(db.project, epicId).usage ?? {};
	const ofRuns = sum(
		db,
		`SELECT ${spent} FROM tasks t JOIN runs r ON r.task_id = t.id JOIN steps ON run_id = r.id WHERE epic_id = :epicId
		UNION ALL SELECT ${spent} FROM pruned_steps WHERE epic_id = :epicId`,
		{ epicId },
	);
	const planning = { cost_usd: costUsd, input_tokens: inputTokens, output_tokens: outputTokens };
	return { ...addCost(ofRuns, planning), planning_cost_usd: Number(costUsd.toFixed(6)) };
}

/** Of the steps that began then or later. */
export function costSince(db: Database, since: string): Cost {
	return sum(db, `SELECT ${spent} FROM steps WHERE started_at >= ?`, since);
}

function sum(db: Database, steps: string, value: unknown): Cost {
	const totals = `iif(count(*) = count(cost_usd), round(total(cost_usd), 6), NULL) AS cost_usd,
		total(input_tokens) AS input_tokens, total(output_tokens) AS output_tokens`;
	return db.get<Cost>(`SELECT ${totals} FROM (${steps})`, value) ?? noCost;
}
