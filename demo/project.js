// The small project that the demo plans for, and the work that its scripted model does there.

export const files = {
	'package.json': '{ "name": "greeter", "type": "module", "scripts": { "test": "node --test" } }\n',
	'README.md': '# Greeter\n\nAn API that says hello.\n',
	'src/server.js': `export function handle(request) {
	return { status: 200, body: \`Hello, \${request.name}\` };
}
`,
	'test/server.test.js': testFile(
		"import { handle } from '../src/server.js';",
		'greets by name',
		"assert.equal(handle({ name: 'world' }).body, 'Hello, world');",
	),
	'.fuel/config.yaml': 'verify:\n  - node --test\n',
};

/** `field` is the property of a request that a limit is counted by. */
export function plan(field, reason) {
	return `# Epic: Rate limit the API

Mode: pre-planned

## Plan

\`handle\` in \`src/server.js\` answers every request. Put a token bucket in front of it.

- Clients are counted by \`request.${field}\`: ${reason}.
- Buckets live in memory, as there is one process.

Out of scope: limits that differ by client.

## Acceptance Criteria

- [ ] AC1 A client over its limit gets 429
  - verify: \`node --test test/limit.test.js\`

## Tasks

- [ ] T1 Add a token bucket
  - files: \`src/bucket.js\` (new), \`test/bucket.test.js\` (new)
  - verify: \`node --test test/bucket.test.js\`

  Export \`createBucket(size)\`. Its \`take()\` is false once the bucket is empty, and a token comes back each second.
- [ ] T2 Refuse requests over the limit
  - after: T1
  - covers: AC1
  - files: \`src/server.js\`, \`test/limit.test.js\` (new)

## Progress Log

## Implementation Notes

## Interfaces Created
`;
}

export const docsTask = `- [ ] T3 Document the limit
  - files: \`README.md\`
  - lane: librarian
  - verify: \`grep -q 429 README.md\`
`;

/** What the do step writes, by the task's title. */
export function work(field) {
	const bucket = {
		'src/bucket.js': `export function createBucket(size) {
	let [tokens, last] = [size, Date.now()];
	return {
		take() {
			tokens = Math.min(size, tokens + (Date.now() - last) / 1000);
			last = Date.now();
			return tokens >= 1 && tokens-- > 0;
		},
	};
}
`,
		'test/bucket.test.js': testFile(
			"import { createBucket } from '../src/bucket.js';",
			'runs empty, and gets a token back after a second',
			[
				'let now = 0;',
				'Date.now = () => now;',
				'const bucket = createBucket(1);',
				'assert.deepEqual([bucket.take(), bucket.take()], [true, false]);',
				'now += 1000;',
				'assert.deepEqual([bucket.take(), bucket.take()], [true, false]);',
			].join('\n\t'),
		),
	};
	const limit = {
		'src/server.js': `import { createBucket } from './bucket.js';

const buckets = new Map();

export function handle(request) {
	if (!buckets.has(request.${field})) buckets.set(request.${field}, createBucket(10));
	if (!buckets.get(request.${field}).take()) return { status: 429, body: 'Too many requests' };
	return { status: 200, body: \`Hello, \${request.name}\` };
}
`,
		'test/limit.test.js': testFile(
			"import { handle } from '../src/server.js';",
			'refuses a flood',
			`const replies = Array.from({ length: 20 }, () => handle({ ${field}: 'a' }));\n\tassert.deepEqual([replies[0].status, replies.at(-1).status], [200, 429]);`,
		),
	};
	return {
		'Add a token bucket': { files: bucket, interfaces: ['createBucket(size).take() in src/bucket.js'] },
		'Refuse requests over the limit': { files: limit },
		'Document the limit': {
			files: { 'README.md': `${files['README.md']}\nPast a burst of ten requests, a client gets 429.\n` },
		},
		// The one task of the self-guided mode.
		'Rate limit the API': { files: { ...bucket, ...limit } },
	};
}

function testFile(imports, name, body) {
	return `import assert from 'node:assert';\nimport { test } from 'node:test';\n${imports}\n\ntest('${name}', () => {\n\t${body}\n});\n`;
}
