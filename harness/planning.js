// For a scripted conversation: a plan, the planner's moves, and a way to read `--json` events.
import { until } from './test-project.js';
import { call } from './scripted-api.js';

export const plan = `# Epic: Rate limit the API

Mode: pre-planned

## Plan

A token bucket for each client.

## Acceptance Criteria

- [ ] AC1 A client over its limit gets 429
  - verify: \`node test/limit.js\`

## Tasks

- [ ] T1 Add a token bucket
  - files: \`src/bucket.js\` (new)
  - verify: \`node test/bucket.js\`
- [ ] T2 Apply it in the middleware
  - after: T1
  - covers: AC1
`;
export const draft = '.fuel/plans/draft-rate-limit-the-api.md';

export const writePlan = (markdown = plan) => call('mcp__fuel__write_plan', { markdown });
export const editPlan = (old, text) => call('mcp__fuel__edit_plan', { edits: [{ old, new: text }] });
export const addTask = editPlan(
	'  - covers: AC1\n',
	'  - covers: AC1\n- [ ] T3 Document the limit\n  - verify: `grep 429 README.md`\n',
);
export const propose = call('mcp__fuel__propose_epic');
/** One turn that writes the plan and proposes it. */
export const proposal = (markdown) => [[writePlan(markdown), propose], 'The plan is ready.'];

export const input = (...lines) => ({ input: lines.map((line) => `${line}\n`).join('') });

export const eventsOf = (stdout) =>
	stdout
		.split('\n')
		.slice(0, -1)
		.map((line) => JSON.parse(line));

/** `fuel plan --json` with its stdin open. `next` waits for the next event that asks for input. */
export function converse(repo, ...args) {
	const running = repo.start('--json', 'plan', ...args);
	let seen = 0;
	running.events = () => eventsOf(running.stdout);
	running.next = async () => {
		const prompts = () => running.events().filter(({ type }) => ['waiting', 'question', 'end'].includes(type));
		await until(
			() => prompts().length > seen,
			() => `a prompt in:\n${running.stdout}${running.stderr}`,
		);
		const event = prompts()[seen++];
		return event.question?.kind ?? event.type;
	};
	running.send = (line) => {
		running.type(line);
		return running.next();
	};
	return running;
}
