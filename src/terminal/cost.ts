import type { EpicCost } from '../tracker/runs/costs.ts';
import type { Cost } from '../tracker/runs/runs.ts';

export function describeCost({ cost_usd, input_tokens, output_tokens }: Cost): string {
	if (cost_usd === null) return `cost unknown (${(input_tokens + output_tokens).toLocaleString('en')} tokens)`;
	return cost_usd > 0 && cost_usd < 0.005 ? '<$0.01' : `$${cost_usd.toFixed(2)}`;
}

export function describeEpicCost(cost: EpicCost): string {
	const planning = describeCost({ ...cost, cost_usd: cost.planning_cost_usd });
	return `${describeCost(cost)}${cost.planning_cost_usd > 0 ? `, including ${planning} for planning` : ''}`;
}
