import { expect, test } from 'vitest';
import { agentsInUse, chooseAgent } from '../../src/agents/routing.ts';
import { loadUntrustedConfig } from '../../src/project/config/load.ts';
import { findProject } from '../../src/project/project.ts';
import { project } from '../support/project.js';

function configOf(text) {
	return loadUntrustedConfig(findProject(project({ '.fuel/config.yaml': text }, { git: false }).root));
}

const names = (agents) => agents.map(({ name }) => name);

test('with no configuration everything runs on Claude Code', () => {
	expect(names(agentsInUse(configOf('')))).toEqual(['claude']);
});

test('roles and complexities find their agents, and --agent overrides them all', () => {
	const config = configOf(`
agents:
  local: {type: openai, model: qwen}
  spare: {type: gemini}
routing:
  check: codex
  do: {trivial: local, complex: claude, default: opencode}`);
	const choose = (role, complexity, override) => chooseAgent(config, { role, complexity, override }).name;
	expect([choose('plan', 'trivial'), choose('check'), choose('act')]).toEqual(['claude', 'codex', 'claude']);
	expect(['trivial', 'simple', 'complex'].map((level) => choose('do', level))).toEqual(['local', 'opencode', 'claude']);
	expect(names(agentsInUse(config))).toEqual(['claude', 'local', 'opencode', 'codex']);
	expect([choose('check', 'simple', 'spare'), ...names(agentsInUse(config, 'gemini'))]).toEqual(['spare', 'gemini']);
	for (const name of ['openai', 'constructor'])
		expect(() => choose('do', 'simple', name)).toThrow(`There is no agent "${name}".`);
});

test("a program's relative path starts at the project", () => {
	const { program } = configOf('agents:\n  a: {type: codex, program: tools/codex}').agents.a;
	expect(program).toMatch(/project.tools.codex$/);
});

const types = 'claude, codex, gemini, opencode, openai, anthropic';
const routes = 'claude, codex, gemini, opencode';

test.each([
	['agents:\n  a:\n    type: cursor', `3: agents.a.type: expected one of ${types}, got "cursor"`],
	['agents:\n  a:\n    model: m', `2: agents.a.type: expected one of ${types}, got nothing`],
	['agents:\n  a:\n    type: openai', '2: agents.a.model: expected the name of a model'],
	['agents:\n  a:\n    type: openai\n    modle: m', '4: unknown key agents.a.modle (did you mean model?)'],
	[
		'agents:\n  a:\n    type: gemini\n    tools: []',
		'Valid keys here: type, model, program, args, base_url, api_key_env, idle_minutes.',
	],
	['agents:\n  a:\n    type: opencode\n    model: opus', '4: agents.a.model: expected provider/model'],
	['agents:\n  a:\n    type: codex\n    base_url: localhost:80', '4: agents.a.base_url: expected an address'],
	['agents:\n  a: {type: codex}\nrouting:\n  check: b', `4: routing.check: expected one of a, ${routes}, got "b"`],
	['agents:\n  a:\n    type: claude\n    tools: [Bsh]', '4: agents.a.tools.0: expected one of Read, Grep'],
	['agents:\n  a:\n    type: claude\n    tools: [Edit(src/**)]', '4: agents.a.tools.0: expected one of Read, Grep'],
	['agents:\n  a:\n    type: codex\n    args:\n      - a: b', '5: agents.a.args.0: expected an argument'],
	['routing:\n  do:\n    simple: openai', `3: routing.do.simple: expected one of ${routes}, got "openai"`],
	['routing:\n  do:\n    hard: codex', '3: unknown key routing.do.hard Valid keys here: default, trivial, simple'],
	['routing:\n  do:\n    simple: 3', '3: routing.do.simple: Invalid input: expected string'],
	['routing:\n  do: [codex]', "2: routing.do: expected an agent's name"],
])('%j is an error with its line and the choices', (text, expected) => {
	expect(complaint(text)).toContain(expected);
});

test.each(['api_key_env', 'api_key'])('a key pasted as %s is not repeated', (name) => {
	const said = complaint(`agents:\n  a:\n    type: codex\n    ${name}: sk-proj-pasted`);
	expect(said).toContain('config.yaml:4:');
	expect(said).not.toContain('sk-proj');
});

function complaint(text) {
	try {
		return configOf(text);
	} catch (error) {
		return `${error.message} ${error.hint}`;
	}
}
