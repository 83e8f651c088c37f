import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { callEvent } from '../../src/agents/activity.ts';
import { finalJson } from '../../src/agents/json-lines.ts';
import { keyRedactor, redactLines } from '../../src/agents/keys.ts';
import { configSchema } from '../../src/project/config/schema.ts';
import { detailLines } from '../../src/terminal/run/event-lines.ts';
import { project } from '../support/project.js';

test.each([
	['{"a": {"b": 1}}', { a: { b: 1 } }],
	['First {"a": 0}, then:\n```json\n{"a": "} \\" ```"}\n```\nDone {really}.', { a: '} " ```' }],
	['An open { brace, then {"a": 1}', { a: 1 }],
	['No JSON here', undefined],
])('the JSON of the message %j is found', (text, value) => {
	expect(finalJson(text)).toEqual(value);
});

test('a key is redacted when it is split between pieces of a stream, or escaped in JSON', () => {
	const config = configSchema.parse({ agents: { a: { type: 'codex', api_key_env: 'MINE' } } });
	const repo = project({ '.env': 'DB_PASSWORD=pass-0123456789' }, { git: false });
	const env = {
		MINE: 'quoted"0123456789',
		GH_TOKEN: 'ghp_0123456789',
		OPENAI_API_KEY: 'ollama',
		HOME: '/home/somebody',
	};
	let written = '';
	const stream = redactLines(keyRedactor(repo.root, config, env), (text) => (written += text));
	for (const character of `${env.MINE} pass-0123456789\n${JSON.stringify(Object.values(env))}`) stream.write(character);
	stream.end();
	expect(written).toBe(
		'[redacted MINE] [redacted DB_PASSWORD in .env]\n["[redacted MINE]","[redacted GH_TOKEN]","ollama","/home/somebody"]',
	);
});

test.each([
	['Edit', { file_path: '/work/a.js', old_string: 'one', new_string: 'two' }, ['  - one', '  + two']],
	['write', { path: 'a.js', content: '\x1b]0;one\ntwo\n' }, ['  + ]0;one', '  + two']],
])('a call of %s is watched as the lines that it changes', (tool, input, lines) => {
	const { text, edit } = callEvent(tool, input, '/work');
	expect(text).toBe(`${tool} a.js`);
	expect(detailLines({ type: 'edit', ...edit }).map(stripVTControlCharacters)).toEqual(lines);
});
