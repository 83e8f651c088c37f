// A small project and a five-task epic for it, with the edits that deliver each task.

const limits = [
	['body', 'bytes in the body', 'request.body.length', "{ body: 'x'.repeat(amount) }", 413],
	['path', 'characters in the path', 'request.path.length', "{ path: '/'.repeat(amount) }", 414],
	['headers', 'headers', 'request.headers.length', "{ headers: Array(amount).fill('a: b') }", 431],
	['cookies', 'cookies', 'request.cookies.length', "{ cookies: Array(amount).fill('a=b') }", 400],
	['fields', 'form fields', 'request.fields.length', "{ fields: Array(amount).fill('a=b') }", 422],
];

const sourceOf = (
	name,
	guard = '',
) => `// The ${name} stage of the request pipeline. It gives a response, or undefined to let the next stage run.

const seen = new Map();

export function describe(request) {
	return \`\${request.method ?? 'GET'} \${request.id ?? 'unknown'}\`;
}

export function count(request) {
	const key = describe(request);
	seen.set(key, (seen.get(key) ?? 0) + 1);
	return seen.get(key);
}

export function reset() {
	seen.clear();
}

export function handle(request, settings = {}) {
	if (request.${name} === undefined) return undefined;
${guard}	count(request);
	return settings.echo ? { status: 200, body: String(request.${name}) } : undefined;
}
`;

export const tasks = limits.map(([name, what, measure, sample, status], index) => {
	const [source, test] = [`src/${name}.js`, `test/${name}-limit.test.js`];
	const guard = (comparison) =>
		`	if (${measure} ${comparison} (settings.${name}Limit ?? Infinity)) return { status: ${status}, body: 'Too many ${what}' };\n`;
	return {
		key: `T${index + 1}`,
		title: `Limit the ${what}`,
		source,
		test,
		verify: `node --test ${test}`,
		description: `In \`handle\`, answer ${status} when there are more ${what} than \`settings.${name}Limit\`, before the request is counted. A request that is exactly at the limit passes, and so does every request when the setting is absent. The body of the response says what there was too much of, and never repeats the request. Test one request under the limit, one at it and one over it, and one with no setting.`,
		right: sourceOf(name, guard('>')),
		wrong: sourceOf(name, guard('>=')),
		testText: `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handle } from '../${source}';

const requestOf = (amount) => (${sample});

test('passes a request up to the limit', () => {
	assert.equal(handle(requestOf(2), { ${name}Limit: 3 }), undefined);
	assert.equal(handle(requestOf(3), { ${name}Limit: 3 }), undefined);
	assert.equal(handle(requestOf(9)), undefined);
});

test('refuses a request over the limit', () => {
	assert.equal(handle(requestOf(4), { ${name}Limit: 3 })?.status, ${status});
});
`,
	};
});

export const plan = `# Epic: Limit the size of requests

Mode: pre-planned

## Plan

A client can make the server hold a request of any size. Last month one upload of two gigabytes took an instance down, and the proxy in front limits only the rate. Each stage of the pipeline gets a limit of its own, so that the response can say what was too large.

### What is there

Each file in \`src/\` is one stage, and exports \`handle(request, settings)\`. It gives a response to end the request, or undefined to let the next stage run. A stage ignores a request that lacks its part. \`count\` keeps the numbers that the status page shows, and \`reset\` clears them between tests. The settings are a plain object that the host reads once at start, and nothing checks it.

### Decisions

- **A limit for each stage, not one for the request.** The statuses differ, and operators want to raise the body's limit for uploads without raising the others.
- **No default limits.** Existing installations must behave as before until they set one. The release notes will suggest values.
- **Refuse before counting.** A refused request must not show on the status page as served, or an attack would look like traffic.
- **The limit itself is allowed.** That is how the proxy's documentation reads, and operators will copy its numbers.
- **No shared helper yet.** Each check is one line, and the stages have no imports today, which keeps them easy to load alone.

### Risks

The body is already in memory when its stage runs, so this protects the later stages and not the socket. Streaming is a larger change, and is left for its own epic. A limit of zero refuses everything but an empty part, which is intended.

Out of scope: limits that differ by route or by client, checking the settings, and the status page.

## Acceptance Criteria

- [ ] AC1 A request over any limit is refused with that stage's status
  - verify: \`node --test\`
- [ ] AC2 With no limit set, every request is treated as before

## Tasks

${tasks
	.map(({ key, title, source, test, verify, description }) =>
		[
			`- [ ] ${key} ${title}`,
			'  - covers: AC1, AC2',
			`  - files: \`${source}\`, \`${test}\` (new)`,
			`  - verify: \`${verify}\``,
			`\n  ${description}\n`,
		].join('\n'),
	)
	.join('\n')}
## Progress Log

## Implementation Notes

## Interfaces Created
`;

export const files = {
	'package.json': '{ "name": "pipeline", "type": "module" }\n',
	'.fuel/config.yaml': 'verify:\n  - node --test\n',
	'test/body.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handle } from '../src/body.js';

test('echoes the body', () => assert.equal(handle({ body: 'a' }, { echo: true }).body, 'a'));
`,
	...Object.fromEntries(limits.map(([name]) => [`src/${name}.js`, sourceOf(name)])),
};
