import type { KeyedPlan } from './keys.ts';
import { isRetired } from './model.ts';

export interface VerifyCommand {
	command: string;
	/** The tasks and criteria that name it. */
	keys: string[];
}

/** Every command that running the plan would start, each once. */
export function verifyCommands({ mode, tasks, criteria }: KeyedPlan): VerifyCommand[] {
	const byCommand = new Map<string, VerifyCommand>();
	for (const { key, verify } of [
		...(mode === 'pre-planned' ? tasks : []),
		...criteria.filter((criterion) => !isRetired(criterion)),
	]) {
		for (const command of verify) {
			const entry = byCommand.get(command) ?? { command, keys: [] };
			entry.keys.push(key);
			byCommand.set(command, entry);
		}
	}
	return [...byCommand.values()];
}
