// The team's rules for one context of a model: what it may not do, and what it is told.
import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isInside } from '../../project/project.ts';
import { prompt } from '../../project/prompts.ts';
import { realPath } from '../../system/files.ts';
import type { Area } from '../paths.ts';
import { type DenyRules, denyRules } from './deny.ts';
import { Instructions } from './instructions.ts';
import { inCheckout, layoutOf, readSettings, type AgentPlace } from './settings.ts';

export interface Rules extends Omit<Area, 'sandbox'> {
	links: readonly string[];
	denied: DenyRules;
	/** Whether an `ask` rule covers a shell command. */
	needsApproval(command: string): boolean;
	/** A system prompt, followed by the instructions that hold from the start. */
	instruct(systemPrompt: string): string;
	/** The instructions that arrive with a file. Empty if there are none, or they were given before. */
	arriving(file: string): string;
	/** The same for the files that a shell command names. */
	arrivingWithCommand(command: string): string;
	/** Call it when the context has lost what arrived. */
	forget(): void;
}

/** Throws if a settings file cannot be read. */
export function readRules(place: AgentPlace & Pick<Area, 'links'>): Rules {
	const layout = layoutOf(place);
	const { cwd, top, origin } = layout;
	const shown = (path: string): string => {
		const copy = join(top, relative(origin, path));
		return isInside(origin, path) && existsSync(copy) ? relative(cwd, copy) : path;
	};
	const instructions = new Instructions(layoutOf({ ...place, cwd: inCheckout(layout, cwd) }), shown);
	// A workspace has no copy of skills that git ignores.
	const skills = ['skills', 'commands']
		.map((name) => realPath(inCheckout(layout, join(cwd, '.claude', name))))
		.filter((folder) => isInside(join(inCheckout(layout, cwd), '.claude'), folder));
	const arriving = (files: string[]): string => {
		const found = files
			.map(realPath)
			.flatMap((file) => (isInside(top, file) ? instructions.reaching(inCheckout(layout, file)) : []));
		return found.length > 0 ? prompt('rules#arriving', { files: found.join('\n\n') }) : '';
	};
	const settings = readSettings(layout);
	return {
		cwd,
		links: [...(place.links ?? []), ...skills],
		denied: denyRules(layout, settings),
		needsApproval: (command) =>
			denyRules(
				layout,
				settings.map((file) => ({ ...file, deny: file.ask })),
			).deniesCommand(command),
		instruct: (systemPrompt) =>
			instructions.opening
				? `${systemPrompt}\n\n${prompt('rules#opening', { files: instructions.opening })}`
				: systemPrompt,
		arriving: (file) => arriving([resolve(cwd, file)]),
		arrivingWithCommand: (command) =>
			arriving(
				command
					.split(/[\s;&|<>()'"]+/, 100)
					.map((word) => resolve(cwd, word))
					.filter(existsSync),
			),
		forget: () => instructions.forget(),
	};
}
