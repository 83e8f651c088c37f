export const example = `# Epic: Rate limit the API

Mode: pre-planned
Created: 2026-03-02T09:15:00.120Z

## Plan

Clients can flood the server. Each gets a token bucket.

## Acceptance Criteria

- [ ] AC1 A client over its limit gets 429 with Retry-After
  - verify: \`npm test -- limit\`
- [ ] AC2 The dashboard shows the remaining quota

## Tasks

### Backend

- [x] T1 Add a token bucket
  - files: \`src/bucket.ts\` (new)
  - verify: \`npm test -- bucket\`
- [ ] T2 Apply it in the middleware
  - after: T1
  - covers: AC1
  - files: \`README.md\`
  - priority: 1
  - complexity: moderate

  Anything else under an item is its description.

### Frontend

- [ ] T3 Show the quota
  - after: T2
  - covers: AC2
  - verify: \`npm test -- quota\`

## Progress Log

## Implementation Notes

## Interfaces Created
`;

/** A short plan whose tasks are the given lines. The first is line 7. */
export function planText(title, tasks = [], day = 1) {
	return `# Epic: ${title}\n\nCreated: 2026-01-0${day}T00:00:00.000Z\n\n## Tasks\n\n${tasks.map((line) => `${line}\n`).join('')}`;
}

export function batch(...actions) {
	return { kind: 'plan_ops', version: 1, scope: 'plan', actions };
}

const select = (plan) => (typeof plan === 'number' ? { index: plan } : { title: plan });

export const create = (title) => ({ action: 'plan_create', title });
export const drop = (plan) => ({ action: 'plan_delete', selector: select(plan) });
export const add = (plan, text) => ({ action: 'plan_item_add', selector: select(plan), text });
export const remove = (plan, item) => ({ action: 'plan_item_remove', selector: select(plan), item_index: item });
