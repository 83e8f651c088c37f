import { defaultModel } from '../../project/config/planner.ts';

/** `opus-4-5-20250101` is no model id, but people use it for Opus 4.5. */
export function normalizeModel(model: string): string {
	return /^(claude-)?opus-4-5-20250101$/.test(model) ? defaultModel : model;
}

/** Whether the model that answered is the one asked for. An alias stands for its family, an id without a date for any date. */
export function isSameModel(asked: string, answered: string): boolean {
	const family = /^(opus|sonnet|haiku)(\[\w+\])?$/.exec(asked)?.[1];
	if (family) return answered.includes(family);
	const [wanted, got] = [bareId(asked), bareId(answered)];
	const undated = (id: string): string => id.replace(/-\d{8}$/, '');
	return wanted === got || wanted === undated(got) || undated(wanted) === got;
}

// Without what Bedrock, Vertex or a context size add.
function bareId(model: string): string {
	return model
		.replace(/^.*(?=claude-)/, '')
		.replace(/\[\w+\]$/, '')
		.replace(/-v\d+(:\d+)?$/, '')
		.replace('@', '-');
}
