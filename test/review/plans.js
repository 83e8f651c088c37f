export const draftPath = '.fuel/plans/draft-rate-limit.md';

export const rateLimit = `# Epic: Rate limit the public API

Mode: pre-planned

## Plan

One client can take the whole API down: \`src/server.ts\` serves every request it gets. We add a **token bucket for each API key**, kept in memory, and answer 429 when it is empty. The limit is 100 requests a minute.

Out of scope: limits that are shared between servers.

## Acceptance Criteria

- [ ] AC1 A client over its limit gets 429 with Retry-After
  - verify: \`npm test -- limit\`
- [ ] AC2 The dashboard shows the remaining quota
- [ ] AC3 The limits are documented

## Tasks

### Backend

- [ ] T1 Add a token bucket
  - files: \`src/bucket.ts\` (new)
  - verify: \`npm test -- bucket\`
- [ ] T2 Apply it in the middleware
  - after: T1
  - covers: AC1
  - files: \`src/server.ts\`

  Health checks are never limited.
- [ ] T3 Add a quota endpoint
  - after: T1
  - verify: \`npm test -- quota\`

### Frontend

- [ ] T4 Show the quota on the dashboard
  - after: T3
  - covers: AC2
  - verify: \`npm test -- dashboard\`
`;

export const rateLimitFiles = { 'src/server.ts': 'export {};\n', [draftPath]: rateLimit };

/** Streams of work that start from one task and now and then wait for each other. */
export function largePlan(size, streams = 12) {
	const verbs = ['Model', 'Migrate', 'Validate', 'Expose', 'Cache', 'Index', 'Audit'];
	const nouns = ['invoices', 'refunds', 'customer accounts', 'tax rates', 'webhook deliveries'];
	const tasks = Array.from({ length: size }, (_, index) => {
		const number = index + 1;
		const after = [
			Math.max(1, number - streams),
			...(number % 5 === 0 ? [number - streams - 1] : []),
			...(number % 17 === 0 ? [number - 3] : []),
		];
		const keys = after.filter((other) => other > 0 && other < number).map((other) => `T${other}`);
		return `- [ ] T${number} ${verbs[index % 7]} the ${nouns[index % 5]}\n  - after: ${keys.join(', ')}\n  - verify: \`npm test\`\n`;
	});
	return `# Epic: Rebuild billing\n\n## Tasks\n\n${tasks.join('')}`;
}
