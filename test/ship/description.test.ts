import { expect, test } from 'vitest';
import { parsePlan } from '../../src/plan/parse.ts';
import { proseParts } from '../../src/plan/prose.ts';
import { setIssue } from '../../src/plan/write/edit.ts';
import { describeEpic, titleOf } from '../../src/ship/description.ts';
import { excerptOf, signatureOf } from '../../src/ship/feedback.ts';
import { addressOf } from '../../src/ship/gh.ts';
import { withoutMarks, withParts, withPlaces } from '../../src/ship/template.ts';

const task = {
	plan_key: 'T1',
	title: 'Count',
	state: 'holds',
	proof: null,
	verify: [],
	proof_gaps: [],
	changed_tests: [],
	caveats: [],
};
const facts = {
	plan: '',
	issue: null,
	commit: 'abc1234',
	commits: [],
	missing: [],
	dependencies: [],
	undone: [],
	retired: [],
	criteria: [],
	tasks: [],
	projectChecks: [],
	results: [],
};
const textOf = (changes) => withParts('', describeEpic({ ...facts, ...changes }));
const parts = [
	{ name: 'summary', text: 'Why $&' },
	{ name: 'issue', text: 'Closes #4' },
	{ name: 'checks', heading: 'Done when', text: '- [x] It works' },
];

test.each([
	['Why.\n\nDecisions to check:\n\n- A\n\nLeft out: B\n\nHow.', ['Why.'], ['- A', 'Left out: B'], ['How.']],
	['**Decisions to check, costly first:**\n- A\n\nHow.', ['How.'], ['- A'], []],
	['Why.\n\n### Key decisions\n\nA.\n\n### Design', ['Why.'], ['A.'], ['### Design']],
	['Decisions are cached.', ['Decisions are cached.'], [], []],
])('the prose %j is split around its decisions', (prose, opening, decisions, approach) => {
	expect(proseParts(`# Epic: A\n\nIssue: #4\n\n## Plan\n\n${prose}\n`)).toEqual({ opening, decisions, approach });
});

test.each([
	[
		'## Summary\n<!--\n# Tests\n-->\n## Testing\n- [ ] I ran it',
		'## Summary\n\nWhy $&\n\n<!--\n# Tests\n-->\n## Testing\n\n- [x] It works\n\n- [ ] I ran it\n\nCloses #4',
	],
	[
		'**Related issue:**\nNone\n\n**What changed**',
		'**Related issue:**\n\nCloses #4\n\nNone\n\n**What changed**\n\nWhy $&\n\n## Done when\n\n- [x] It works',
	],
	[
		'## Type of change\n- [ ] Fix',
		'Why $&\n\nCloses #4\n\n## Done when\n\n- [x] It works\n\n## Type of change\n- [ ] Fix',
	],
])('the template %j is filled', (template, filled) => {
	expect(withoutMarks(withParts(withPlaces(template, parts), parts))).toBe(filled);
});

test("an update replaces only Fuel's own parts", () => {
	const form = withPlaces('## Summary\n## Checklist\n- [ ] Read', parts);
	const edit = (text) => `Mine\r\n${text.replace('[ ] Read', '[x] Read')}\r\nThanks`;
	const old = [{ name: 'summary', text: 'Old `<!-- /fuel:summary -->` text' }];
	expect(withParts(edit(withParts(form, old)), parts)).toBe(edit(withParts(form, parts)));
	expect(withParts('Mine', parts.slice(0, 1))).toBe('Mine\n\n<!-- fuel -->\n\nWhy $&\n\n<!-- /fuel -->');
});

test("a model's words close, notify and hide nothing, wherever they stand", () => {
	const said = 'Fixes #12 for @ops <details>';
	const place = { file: 'a.ts', line: 3, message: said };
	const text = textOf({
		plan: `# Epic: A\n\n${said}\n\nDecisions:\n\n- ${said}\n`,
		missing: [said],
		commits: [{ commit: 'abc1234', subject: said, of_epic: false }],
		tasks: [
			{
				...task,
				title: said,
				proof: 'covered',
				proof_note: said,
				proof_gaps: [place],
				changed_tests: [place],
				caveats: [said],
			},
		],
	});
	expect(text.match(/Fixes.*/g)).toEqual(Array(9).fill('Fixes the issue #12 for `@ops` &lt;details>'));
});

test("the title and the text fit GitHub's limits", () => {
	for (const title of ['word '.repeat(99), '😀'.repeat(300)]) {
		expect(titleOf(title)).toMatch(/^(word( word)+|😀+)…$/u);
		expect(titleOf(title).length).toBeLessThanOrEqual(256);
	}
	const many = Array.from({ length: 100 }, (_, index) => ({ ...task, key: `AC${index}`, text: 'x'.repeat(999) }));
	const text = textOf({
		plan: `# Epic: A\n\n${`${'Why. '.repeat(200)}\n\n`.repeat(100)}`,
		criteria: many,
		tasks: [...many, { ...task, plan_key: 'T9', state: 'gone' }],
	});
	expect([text.length < 60_000, text.includes('T9 was reverted or dropped')]).toEqual([true, true]);
});

test("a job's log is cut to the step that failed, and a failure is the same at another time", () => {
	const logAt = (ms, said) =>
		[
			'##[group]Run npm ci',
			'added',
			'##[group]Run npm test',
			'##[endgroup]',
			`\x1b[31m${said}\x1b[0m in ${ms}ms`,
			'##[error]Exit 1',
			'Cleaning up',
		]
			.map((line) => `2026-01-01T10:00:00.${ms}Z ${line}\r\n`)
			.join('');
	expect(excerptOf(logAt(5, 'FAIL a'))).toBe('Run npm test\n\nFAIL a in 5ms\n##[error]Exit 1');
	const [first, again, other] = [logAt(5, 'FAIL a'), logAt(71, 'FAIL a'), logAt(5, 'FAIL b')].map((log) =>
		signatureOf({ name: 'test', log: excerptOf(log) }),
	);
	expect([first === again, first === other]).toEqual([true, false]);
});

test.each([
	['Issue: #4', '#4'],
	['**Issue:** <https://git.example/acme/app/issues/4>', 'https://git.example/acme/app/issues/4'],
	['Mode: pre-planned Issue: \\#4 Branch: own', '#4'],
	['Branch: own\r\nissue:\u00a0#4\r\nIssue: #5', '#4'],
	['A related issue: #4', undefined],
])('the header %j names the issue %s, and can be given another or none', (header, issue) => {
	const text = `# Epic: A\n\n${header}\n\n## Plan\n`;
	const read = [text, setIssue(text, '#9'), setIssue(text, undefined)].map((one) => parsePlan(one));
	expect(read.map((plan) => plan.issue)).toEqual([issue, '#9', undefined]);
	expect(new Set(read.map((plan) => plan.branch))).toEqual(new Set([/own/.exec(header)?.[0]]));
});

test.each([
	['https://me:secret@Git.Example/acme/app.js.git/', 'git.example'],
	['git@git.example:acme/app.js', 'git.example'],
	['ssh://git@ssh.github.com:443/acme/app.js.git', 'github.com'],
])('gh is given the host of %s', async (url, host) => {
	expect(await addressOf({ cwd: '/' }, { name: 'origin', url }, {})).toEqual({ host, owner: 'acme', name: 'app.js' });
});
