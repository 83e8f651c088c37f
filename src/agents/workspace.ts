// What an agent may see and change of its workspace.
import { lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { realPath } from '../system/files.ts';
import { projectInstructions } from '../project/instructions.ts';
import { findProject, isInside } from '../project/project.ts';
import { prompt } from '../project/prompts.ts';
import { isSecretFile } from '../project/secrets.ts';
import type { AgentRequest } from './agent.ts';

export type Place = Pick<AgentRequest, 'cwd' | 'links'>;

/** Why a file tool may not use the path, in words for the model. Symbolic links are followed first. */
export function pathRefusal({ cwd, links }: Place, path: string, use: 'read' | 'write'): string | undefined {
	const top = workspaceTop(cwd);
	const [named, real] = [resolve(cwd, path), realPath(resolve(cwd, path))];
	const folders = use === 'read' ? [top, ...links.map((link) => realPath(resolve(cwd, link)))] : [top];
	// A link that is left after resolving leads to a file that does not exist yet, anywhere.
	const isDangling = lstatSync(real, { throwIfNoEntry: false })?.isSymbolicLink();
	if (isDangling || !folders.some((folder) => isInside(folder, real)) || isInside(join(top, '.git'), real))
		return prompt('agents#outside', { path });
	return use === 'read' && [named, real].some(isSecretFile) ? prompt('agents#secret', { path }) : undefined;
}

/** The step's system prompt and the project's instructions, for an agent that does not read those itself. */
export function withInstructions({ cwd, systemPrompt }: AgentRequest): string {
	const files = projectInstructions(realPath(cwd), workspaceTop(cwd));
	return files ? `${systemPrompt}\n\n${prompt('agents#instructions', { files })}` : systemPrompt;
}

/** The project may be one folder of its repository. */
export function workspaceTop(cwd: string): string {
	return findProject(cwd).gitRoot ?? realPath(cwd);
}
