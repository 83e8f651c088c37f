import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Document, isMap, isNode, isScalar } from 'yaml';
import * as z from 'zod';
import { FuelError } from '../../system/errors.ts';
import { readIfPresent } from '../../system/files.ts';
import { type Project, projectPath } from '../project.ts';
import { closest } from '../../system/words.ts';
import type { Setting } from '../trust/settings.ts';
import { untrustedError, untrustedSettings } from '../trust/trust.ts';
import { checkRoutes } from './agents.ts';
import { type Config, configSchema } from './schema.ts';
import { maxConfigBytes, parseYaml } from './yaml.ts';

type Path = readonly PropertyKey[];

/** The project's configuration with its defaults filled in. Throws if a setting needs the user's trust and lacks it. */
export function loadConfig(project: Project, env: NodeJS.ProcessEnv): Config {
	const { config, data } = readConfig(project);
	const untrusted = untrustedSettings(project, env, data);
	if (untrusted.length > 0) throw untrustedError(project, untrusted);
	return config;
}

/** For a caller that starts no agent and no command. It runs no git, and needs no trust. */
export function loadUntrustedConfig(project: Project): Config {
	return readConfig(project).config;
}

export function findUntrusted(project: Project, env: NodeJS.ProcessEnv): Setting[] {
	return untrustedSettings(project, env, readConfig(project).data);
}

// The file is optional.
function readConfig(project: Project): { config: Config; data: unknown } {
	const name = projectPath(project, project.configFile);
	if (existsSync(project.configFile) && statSync(project.configFile).size > maxConfigBytes) {
		throw new FuelError('bad_config', `${name} may have at most ${maxConfigBytes / 2 ** 20} MB.`, {
			hint: 'It holds settings only. Take out what was written there by mistake.',
		});
	}
	const { document, data, failure } = parseYaml(readIfPresent(project.configFile), name);
	const result = configSchema.superRefine(checkRoutes).safeParse(data, { reportInput: true });
	if (result.success) return { config: withProgramsFrom(project.root, result.data), data };

	// A misspelt key explains a missing one.
	const issues = result.error.issues.flatMap(withinUnion);
	const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
	if (issue?.code !== 'unrecognized_keys') {
		const path = issue?.path ?? [];
		throw failure(offsetOf(document, path), `${path.join('.') || 'the file'}: ${describe(issue)}`);
	}
	const key = issue.keys[0] ?? '';
	const valid = validKeys(issue.path, document.getIn([...issue.path, 'type']));
	const guess = closest(key, valid);
	throw failure(
		offsetOf(document, [...issue.path, key]),
		`unknown key ${[...issue.path, key].join('.')}${guess ? ` (did you mean ${guess}?)` : ''}`,
		valid.length > 0 ? `Valid keys here: ${valid.join(', ')}.` : undefined,
	);
}

// A relative path means the same from every folder of the project.
function withProgramsFrom(root: string, config: Config): Config {
	for (const agent of Object.values(config.agents)) {
		if ('program' in agent && agent.program && agent.program.includes('/'))
			agent.program = resolve(root, agent.program);
	}
	return config;
}

/** The complaints of the one branch whose shape the value has, in place of "invalid input". */
function withinUnion(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
	if (issue.code !== 'invalid_union') return [issue];
	const fitting = issue.errors.find((branch) =>
		branch.every(({ code, path }) => code !== 'invalid_type' || path.length > 0),
	);
	return fitting?.flatMap((inner) => withinUnion({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

function describe(issue: z.core.$ZodIssue | undefined): string {
	const oneOf = (choices: readonly unknown[], got: unknown): string =>
		`expected one of ${choices.join(', ')}, got ${JSON.stringify(got) ?? 'nothing'}`;
	if (issue?.code === 'invalid_value') return oneOf(issue.values, issue.input);
	if (issue?.code === 'invalid_union' && 'options' in issue && issue.options)
		return oneOf(issue.options, Object(issue.input)[issue.discriminator ?? '']);
	return issue?.message ?? 'not valid';
}

/** Where the deepest part of the path that the file has begins. */
function offsetOf(document: Document, path: Path): number {
	if (path.length === 0) return 0;
	const parent = document.getIn(path.slice(0, -1), true);
	const node = isMap(parent)
		? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
		: document.getIn(path, true);
	return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}

/** `type` picks one shape where a section has several. */
function validKeys(path: Path, type: unknown): string[] {
	const branches = (schema: unknown): z.core.JSONSchema.JSONSchema[] => {
		if (typeof schema !== 'object' || schema === null) return [];
		const node: z.core.JSONSchema.JSONSchema = { ...schema };
		return [node, ...[...(node.anyOf ?? []), ...(node.oneOf ?? [])].flatMap(branches)];
	};
	let nodes = branches(z.toJSONSchema(configSchema, { io: 'input' }));
	for (const key of path) {
		nodes = nodes.flatMap((node) =>
			branches(node.properties?.[String(key)] ?? node.items ?? node.additionalProperties),
		);
	}
	const chosen = nodes.filter((node) => branches(node.properties?.type).every((own) => own.const === type));
	return [...new Set(chosen.flatMap((node) => Object.keys(node.properties ?? {})))];
}
