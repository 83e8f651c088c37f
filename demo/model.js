// The demo's model. It plans and builds one feature, whatever it is asked.
import { loopModel } from '../harness/loop-model.js';
import { call } from '../harness/scripted-api.js';
import { docsTask, plan, work } from './project.js';

const propose = call('mcp__fuel__propose_epic');
const question = {
	question: 'What should a limit be counted by?',
	header: 'Client',
	multiSelect: false,
	options: [
		{ label: 'API key (Recommended)', description: 'Fair to offices that share one address' },
		{ label: 'IP address', description: 'Also limits callers who have no key' },
	],
};
const finding = {
	kind: 'missing_step',
	severity: 'medium',
	item: null,
	problem: 'Nothing tells clients about the limit.',
	evidence: 'README.md describes the API, and no task changes it.',
	suggestion: 'Add a task that documents the 429 response.',
};

export function demoModel() {
	let field = 'key';
	let hasDocs = false;
	const opening = [
		() => [
			'Let me see how requests are handled.',
			call('Read', { file_path: 'src/server.js' }),
			call('Glob', { pattern: 'test/*' }),
		],
		() => [
			'Every request goes through `handle`, so one check there covers the API.',
			call('AskUserQuestion', { questions: [question] }),
		],
		({ last }) => {
			field = last.includes('="IP address"') ? 'ip' : 'key';
			const reason = field === 'ip' ? 'callers without a key are limited too' : 'offices share addresses';
			return [call('mcp__fuel__write_plan', { markdown: plan(field, reason) }), propose];
		},
		() => 'Two tasks: a **token bucket**, then the check in `handle`.',
	];
	const refine = ({ results }) => {
		if (results.length > 0) return 'I added a task for the docs.';
		if (hasDocs) return 'My script ends here. Type `/approve` to go on, or `/help` to see what else the chat does.';
		hasDocs = true;
		return [
			call('mcp__fuel__edit_plan', { edits: [{ old: '\n## Progress Log', new: `${docsTask}\n## Progress Log` }] }),
			propose,
		];
	};
	const otherwise = (request) => {
		if (request.tools.includes('StructuredOutput'))
			return call('StructuredOutput', { findings: hasDocs ? [] : [finding] });
		return { content: (opening.shift() ?? refine)(request), chunkDelayMs: 25 };
	};
	return loopModel({ otherwise, do: ({ task }) => work(field)[task.title] });
}
