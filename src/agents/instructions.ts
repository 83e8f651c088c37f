import { realPath } from '../system/files.ts';
import { projectInstructions } from '../project/instructions.ts';
import { prompt } from '../project/prompts.ts';
import type { Setup } from './agent.ts';
import { topOf } from './paths.ts';

/** The step's system prompt and the project's instructions, for an agent that does not read those itself. */
export function withInstructions({ cwd, systemPrompt }: Setup): string {
	const files = projectInstructions(realPath(cwd), topOf(cwd));
	return files ? `${systemPrompt}\n\n${prompt('agents#instructions', { files })}` : systemPrompt;
}
