import { createServer } from 'node:http';
import { describe, expect, test } from 'vitest';
import { chromiumBin } from '../support/chromium.js';
import { project } from '../support/project.js';
import { until } from '../../harness/test-project.js';
import { call, inOrder } from '../../harness/scripted-api.js';
import { trackerOf } from '../support/tracker.js';
import { draftPath, largePlan, rateLimit, rateLimitFiles } from './plans.js';
import { addressIn, commentOn, open, press, see, serve, startReview, useBrowser } from './reviewing.js';

const edit = (old, text) => call('mcp__fuel__edit_plan', { edits: [{ old, new: text }] });

describe.skipIf(!chromiumBin)('the review page in Chromium', () => {
	const visit = useBrowser();
	const review = async (repo, options) => {
		const { url } = await serve(repo);
		return { url, page: await visit(url, options) };
	};

	test('comments reach the planner, its revision arrives, and its diff is read and approved', async () => {
		const repo = project(rateLimitFiles);
		const model = await repo.script(inOrder(edit('is 100 requests', 'is 600 requests'), 'I raised the **limit**.'));
		const { fuel, url } = await startReview(repo);
		const page = await visit(url);
		await commentOn(page, 'Health checks', 'And metrics?');
		await commentOn(page, 'Out of scope', 'Allow 600.');
		await page.getByLabel('Comment on the whole plan').fill('Keep it small.');
		expect(model.requests).toEqual([]);
		await press(page, 'Send 3 comments');

		await see(page.locator('.message.planner'), 'I raised the limit.');
		expect(model.requests[0].last).toContain(
			'Comment 1, on line 30:\n\n> Health checks\n\nAnd metrics?\n\nComment 2, on line 9:\n\n> Out of scope\n\nAllow 600.\n\nComment 3, on the whole plan:\n\nKeep it small.',
		);
		expect(await page.locator('.message.user').count()).toBe(1);
		await see(page.locator('.document'), 'is 600 requests');
		await press(page, 'Read the changes');
		await page.locator('ins').waitFor();
		expect([await page.locator('del').innerText(), await page.locator('ins').innerText()]).toEqual(['100', '600']);

		await press(page, 'Approve…');
		await see(page.getByRole('dialog'), 'npm test -- limit');
		expect(await page.locator('.approval .command').allInnerTexts()).toEqual(
			['bucket', 'quota', 'dashboard', 'limit'].map((name) => `npm test -- ${name}`),
		);
		await press(page, 'Create the epic, paused');
		await see(page, 'Move to execution?');
		const [epic] = trackerOf(repo).epics();
		expect(epic).toMatchObject({ status: 'paused', tasks_total: 4 });
		expect(repo.read(epic.plan_file)).toContain('is 600 requests');

		fuel.type('yes');
		expect(await fuel.result).toMatchObject({ code: 0, stdout: expect.stringContaining('Planning complete!') });
		await see(page, 'This review has ended.');
	});

	test('/review follows a conversation, answers the planner, and approves in place of the terminal', async () => {
		const repo = project({ 'src/server.ts': '' });
		const options = ['Memory', 'Redis'].map((label) => ({ label, description: `Keep them in ${label}` }));
		const ask = call('AskUserQuestion', {
			questions: [{ question: 'Where do buckets live?', header: 'Store', multiSelect: false, options }],
		});
		const model = await repo.script(
			inOrder([call('mcp__fuel__write_plan', { markdown: rateLimit }), ask], call('mcp__fuel__propose_epic'), 'Ready.'),
		);
		const fuel = repo.start('plan', '-m', 'Rate limit the API');
		await fuel.waitFor('Where do buckets live?');
		fuel.type('/review');
		const page = await visit(await until(() => addressIn(fuel.stdout)));
		expect(await page.locator('.approve').isDisabled()).toBe(true);
		await page.getByRole('radio', { name: /Redis/ }).check();
		await press(page, 'Answer');

		await see(page, 'Ready for your decision');
		await see(page.locator('.message.user'), 'Redis');
		expect(model.requests[1].last).toMatch(/Where do buckets live\?.*Redis/);
		await press(page, 'Approve…');
		await page.getByRole('radio', { name: /Self-guided/ }).check();
		await see(page, 'One task, which works through these criteria');
		await press(page, 'Create the epic, paused');
		await fuel.waitFor('Move to execution?');
		fuel.child.stdin.end();
		expect((await fuel.result).code).toBe(0);
		expect(trackerOf(repo).epics()).toMatchObject([{ status: 'paused', self_guided: true }]);
	});

	test('the approval says how /try found each command, and offers it until then', async () => {
		const plan = '# Limit\n\n## Tasks\n\n- [ ] T1 Add it\n  - verify: `test -f limit`\n  - verify: `test -f kept`\n';
		const repo = project({ kept: '', '.fuel/plans/draft-limit.md': plan });
		await repo.script(inOrder('They fail for want of the work.'));
		const fuel = repo.start('plan', '.fuel/plans/draft-limit.md');
		fuel.type('/review');
		const page = await visit(await until(() => addressIn(fuel.stdout)));
		const dialog = page.getByRole('dialog');
		await press(page, 'Approve…');
		await see(dialog, 'T1 · not tried');
		await see(dialog, '/try in the terminal');
		await page.keyboard.press('Escape');

		fuel.type('/try');
		fuel.type('yes');
		await fuel.waitFor('for want of the work');
		await press(page, 'Approve…');
		await see(dialog, 'T1 · fails');
		await see(dialog, 'T1 · already passes');
		expect(await dialog.innerText()).not.toContain('/try');
	});

	test('a stale page cannot approve, whether or not it has heard of the change', async () => {
		const repo = project(rateLimitFiles);
		const { page, url } = await review(repo);
		const cutOff = await visit(url);
		// Leaves this page with its first message only, on a stream that never ends.
		await cutOff.addInitScript(() => {
			EventSource.prototype.addEventListener = function (type, listener) {
				EventTarget.prototype.addEventListener.call(this, type, listener, { once: true });
			};
		});
		await cutOff.reload();
		for (const each of [page, cutOff]) {
			await press(each, 'Approve…');
			await see(each.getByRole('dialog'), 'npm test -- bucket');
		}
		repo.write({ [draftPath]: rateLimit.replace('npm test -- bucket', 'npm run other') });

		await see(page, 'can no longer be approved');
		expect(await page.getByRole('button', { name: 'Create the epic' }).isDisabled()).toBe(true);
		await press(cutOff, 'Create the epic');
		await see(cutOff, 'The plan changed since the preview.');
		await press(cutOff, 'Cancel');
		await press(cutOff, 'Approve…');
		await see(cutOff, 'can no longer be approved');
		expect(trackerOf(repo).epics()).toEqual([]);
	});

	test('unsent comments, and one half written, survive a revision and a reload', async () => {
		const repo = project(rateLimitFiles);
		const { page } = await review(repo);
		await commentOn(page, 'Health checks', 'And metrics?');
		await commentOn(page, 'Out of scope', 'Why?');
		await page.getByLabel('Comment on the whole plan').fill('Overall');
		await page.locator('.item[data-key=T1]').click({ position: { x: 5, y: 5 } });
		await page.keyboard.type('cHalf');
		repo.write({ [draftPath]: rateLimit.replace('Out of scope', 'One.\n\nNot now') });
		await see(page.locator('.document'), 'Not now');
		await page.keyboard.type(' written');
		await page.reload();

		await see(page.locator('.comment', { hasText: 'And metrics?' }), 'Line 32');
		await see(page.locator('.comment', { hasText: 'Why?' }), 'Text of revision 1');
		expect(await page.evaluate(() => [...CSS.highlights.get('commented')].map(String))).toEqual(['Health checks']);
		expect(await page.getByLabel('Comment', { exact: true }).inputValue()).toBe('Half written');
		expect(await page.getByLabel('Comment on the whole plan').inputValue()).toBe('Overall');
	});

	test('a plan full of markup runs nothing and loads nothing', async () => {
		const hits = [];
		const remote = createServer((request, response) => response.end(String(hits.push(request.url))));
		await new Promise((resolve) => remote.listen(0, '127.0.0.1', resolve));
		const site = `http://127.0.0.1:${remote.address().port}`;
		const tag = `<img src="${site}/a" onerror="window.ran=1">`;
		const plan = `# Epic: ${tag}\n\n<script>window.ran=1</script>\n\n<iframe src="${site}/b"></iframe>\n\n<!-- hidden order -->\n\n![chart](${site}/c) [bad](javascript:window.ran=1) [near](approve) [docs](${site}/d)\n\n## Acceptance Criteria\n\n- [ ] ${tag}\n\n## Tasks\n\n- [ ] T1 ${tag}\n  - files: ${tag}\n  - verify: \`echo '${tag}' \u202e\`\n`;
		const repo = project({ [draftPath]: plan });
		repo.defer(() => remote.close());
		await repo.script(inOrder(edit('hidden order', tag), `${tag} ![x](${site}/e)`));
		const { page, url } = await review(repo);
		await see(page, '<!-- hidden order -->');
		await page.getByLabel('Comment on the whole plan').fill(tag);
		await press(page, 'Send 1 comment');
		await see(page.locator('.message.planner'), 'Image: x');
		for (const name of ['Graph', 'Criteria', 'Changes']) {
			await open(page, name);
			await see(page.locator('main'), tag);
		}
		await press(page, 'Approve…');
		await see(page.getByRole('dialog'), `echo '${tag}' \\u202e`);

		expect(await page.evaluate(() => window.ran)).toBeUndefined();
		expect(await page.locator('body :is(script, iframe, img:not([src="icon.svg"]))').count()).toBe(0);
		const links = await page.locator('a').evaluateAll((all) => all.map(({ href, rel }) => `${href} ${rel}`));
		expect(new Set(links)).toEqual(new Set(['a', 'd'].map((path) => `${site}/${path} noopener noreferrer`)));
		expect(page.requested.filter((address) => !address.startsWith(url))).toEqual([]);
		expect(hits).toEqual([]);
	});

	test('findings stand at their lines, and each criterion lists its tasks', async () => {
		const text = `\uFEFF---\ntitle: x\n---\n${rateLimit}`.replaceAll('\n', '\r\n');
		const { page } = await review(project({ [draftPath]: text }));
		await see(page.locator('.item[data-key=AC3] .finding'), 'no task covers AC3');
		await see(page.locator('.item[data-key=T2] .finding'), 'src/server.ts, which does not exist');
		await open(page, 'Criteria');
		await see(page.locator('.card[data-key=AC1]'), 'Apply it in the middleware');
		await see(page.locator('.card[data-key=AC3]'), 'No task covers this.');
	});

	test('a released epic shows live task states and its drift, and takes a yes only once it is paused', async () => {
		const repo = project(rateLimitFiles);
		const epic = trackerOf(repo).accept(draftPath);
		const [first] = trackerOf(repo).ready();
		repo.write({ [epic.plan_file]: `${repo.read(epic.plan_file)}- [ ] T5 Document the limits\n` });
		const { page } = await review(repo);
		await open(page, 'Changes');
		await see(page.locator('.diff-row.added'), 'T5 Document the limits');
		await open(page, 'Graph');
		const states = () => page.locator('.node').evaluateAll((nodes) => nodes.map(({ dataset }) => dataset.state).join());
		expect(await states()).toBe('ready,waiting,waiting,waiting,planned');
		expect(await page.locator('.node.critical b').allInnerTexts()).toEqual(['T1', 'T3', 'T4']);

		trackerOf(repo).update(first.id, { status: 'done' });
		await until(async () => (await states()) === 'done,ready,ready,waiting,planned');
		await see(page, `fuel pause ${epic.id}`);
		expect(await page.locator('.approve').isDisabled()).toBe(true);
		trackerOf(repo).pause([epic.id]);
		await press(page, 'Approve…');
		await press(page, 'Apply the changes');
		await until(async () => (await states()) === 'done,paused,paused,paused,paused');
	});

	test('a graph of 200 tasks opens at a readable size, without overlaps, and is searched by keyboard', async () => {
		const { page } = await review(project({ [draftPath]: largePlan(200) }));
		await page.keyboard.press('/');
		const boxes = await page
			.locator('.node')
			.evaluateAll((nodes) => nodes.map((node) => node.getBoundingClientRect().toJSON()));
		const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
		expect(boxes).toHaveLength(200);
		expect(boxes[0].width).toBeGreaterThan(160);
		expect(boxes.filter((box) => boxes.some((other) => overlap(box, other)))).toEqual([]);

		await page.keyboard.type('t151');
		const found = page.locator('.node[aria-pressed=true]');
		expect(await found.getAttribute('data-key')).toBe('T151');
		expect((await found.boundingBox()).x).toSatisfy((x) => x > 0 && x < 850);
		await found.press('ArrowLeft');
		expect(await found.getAttribute('data-key')).toBe('T139');
		await page.keyboard.type('cSplit this');
		await page.keyboard.press('Control+Enter');
		await see(page.locator('.comment'), 'T139');
	});

	test('a narrow, dark window fits every view, and takes a comment from the keyboard', async () => {
		const { page } = await review(project(rateLimitFiles), {
			viewport: { width: 360, height: 700 },
			colorScheme: 'dark',
		});
		const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
		expect(await background()).not.toBe('rgb(255, 255, 255)');
		for (const key of '2341') {
			await page.keyboard.press(key);
			const overflows = ({ scrollWidth, clientWidth }) => scrollWidth > clientWidth;
			for (const selector of ['html', 'section:not([hidden])'])
				expect(await page.locator(selector).evaluate(overflows)).toBe(false);
		}
		await page.keyboard.type('jjjcShorter');
		await page.keyboard.press('Control+Enter');
		await press(page, 'Comments 1');
		expect(await page.locator('.comment blockquote').innerText()).toBe('Plan');
		await press(page, 'Switch between light and dark');
		expect(await background()).toBe('rgb(255, 255, 255)');
	});
});
