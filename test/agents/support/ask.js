import { chooseAgent } from '../../../src/agents/routing.ts';
import { configSchema } from '../../../src/project/config/schema.ts';

const schema = { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] };

export function agentOf(settings = { type: 'claude' }) {
	return chooseAgent(configSchema.parse({ agents: { tested: settings } }), { role: 'do', override: 'tested' }).agent;
}

/** Runs one request in the sandbox, and collects all that the agent says. */
export async function ask(repo, agent, request = {}) {
	const seen = { logs: { stdout: '', stderr: '' }, activity: [], pids: [] };
	const result = await agent.run({
		access: 'read',
		cwd: repo.root,
		links: [],
		systemPrompt: 'You are under test.',
		prompt: 'Say the word.',
		schema,
		env: repo.env,
		signal: new AbortController().signal,
		log: (stream, text) => (seen.logs[stream] += text),
		onActivity: (text) => seen.activity.push(text),
		onSpawn: (pid) => seen.pids.push(pid),
		...request,
	});
	return { result, ...seen };
}
