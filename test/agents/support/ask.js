import { join } from 'node:path';
import { findProject } from '../../../src/project/project.ts';
import { Sandbox } from '../../../src/sandbox/sandbox.ts';
import { chooseAgent } from '../../../src/agents/routing.ts';
import { configSchema } from '../../../src/project/config/schema.ts';

const schema = { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] };

export function agentOf(settings = { type: 'claude' }) {
	return chooseAgent(configSchema.parse({ agents: { tested: settings } }), { role: 'do', override: 'tested' }).agent;
}

/** Opens a context in the sandbox. Its `ask` collects all that the agent says. */
export function open(repo, agent, setup = {}) {
	const usual = {
		access: 'read',
		cwd: repo.root,
		links: [],
		systemPrompt: 'You are under test.',
		schema,
		env: repo.env,
	};
	const { cwd, env } = { ...usual, ...setup };
	const sandbox = new Sandbox({
		project: findProject(repo.root),
		config: configSchema.parse({}),
		env,
		cwd,
		write: [cwd],
		caches: join(repo.top, 'caches'),
	});
	const context = agent.open({ ...usual, sandbox, ...setup });
	repo.defer(() => context.close());
	async function ask(question) {
		const seen = { logs: { stdout: '', stderr: '' }, events: [], activity: [], pids: [] };
		const result = await context.ask({
			prompt: 'Say the word.',
			signal: new AbortController().signal,
			log: (stream, text) => (seen.logs[stream] += text),
			onEvent(event) {
				seen.events.push(event);
				if (event.type === 'call') seen.activity.push(event.text);
			},
			onSpawn: (pid) => seen.pids.push(pid),
			...question,
		});
		return { result, ...seen };
	}
	return { ...context, ask };
}

/** One question, in a context of its own. */
export async function ask(repo, agent, request = {}) {
	const context = open(repo, agent, request);
	return context.ask(request).finally(() => context.close());
}
