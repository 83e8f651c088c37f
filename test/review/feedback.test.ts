import { describe, expect, test } from 'vitest';
import { until } from '../../harness/test-project.js';
import { call, inOrder } from '../../harness/scripted-api.js';
import { compare } from '../../src/review/compare.ts';
import { chromiumBin } from '../support/chromium.js';
import { project } from '../support/project.js';
import { trackerOf } from '../support/tracker.js';
import { draftPath, rateLimit, rateLimitFiles } from './plans.js';
import { api, commentOn, open, press, see, send, serve, startReview, useBrowser } from './reviewing.js';

const ask = (...texts) =>
	call('AskUserQuestion', {
		questions: texts.map((question) => ({
			question,
			header: 'Choice',
			multiSelect: false,
			options: ['One', 'Two', 'Three', 'Four'].map((label) => ({ label, description: `Option ${label}. `.repeat(9) })),
		})),
	});

describe.skipIf(!chromiumBin)('what the user says and sees on the review page', () => {
	const visit = useBrowser();
	const review = async (repo, options) => {
		const { url } = await serve(repo);
		return { url, page: await visit(url, options) };
	};

	test('each question of a set gets its own answer, also in a narrow window', async () => {
		const repo = project(rateLimitFiles);
		const model = await repo.script(
			inOrder(ask('Store?', 'Limit?', 'Header?'), ask('Key?', 'Burst?'), 'I wait.', 'Noted.'),
		);
		const { page, url } = await review(repo, { viewport: { width: 700, height: 600 } });
		await api(url).post('comments', { id: crypto.randomUUID(), quote: '', line: null, revision: 1, text: 'Ask me' });
		await api(url).post('send');
		await see(page, 'Store?');
		const answer = page.getByRole('button', { name: 'Answer' });
		for (const part of [page.getByText('Store?'), answer]) {
			const { x, y, width, height } = await part.boundingBox();
			const onTop = await page.evaluate(
				(at) => document.elementFromPoint(...at).textContent,
				[x + width / 2, y + height / 2],
			);
			expect(onTop).toBe(await part.innerText());
		}
		await open(page, 'Graph');
		await press(page, 'Question');

		// A double click whose second half comes when the next question is there.
		await page.getByRole('radio', { name: /Two/ }).check();
		await answer.click();
		await see(page.locator('form'), 'Limit?');
		await answer.hover();
		await page.mouse.down({ clickCount: 2 });
		await page.mouse.up({ clickCount: 2 });
		await page.getByLabel('In your own words').fill('600 a minute');
		await page.keyboard.press('Enter');
		await see(page.locator('form'), 'Header?');
		await page.keyboard.press('ArrowDown');
		await page.keyboard.press('ArrowDown');
		await page.keyboard.press('Enter');
		await see(page.locator('form'), 'Key?');
		expect(model.requests[1].last).toMatch(/Store\?\W+Two.*Limit\?\W+600 a minute.*Header\?\W+Three/);

		// A comment puts the set aside. Neither the answer given nor the one half typed is lost.
		await page.keyboard.press('Enter');
		await see(page.locator('form'), 'Burst?');
		await page.getByLabel('In your own words').fill('Perhaps ten');
		await page.getByLabel('Comment on the whole plan').fill('Skip that');
		await press(page, 'Send 1 comment');
		await see(page, 'Noted.');
		expect(model.requests.at(-1).last).toMatch(/answered "Key\?" with: One.*Skip that/s);
		expect(await page.getByLabel('Comment on the whole plan').inputValue()).toBe('Perhaps ten');
	});

	test('a comment that waits for a busy planner says so, and is printed at the end with what was only typed', async () => {
		const repo = project(rateLimitFiles);
		const model = await repo.script(() => new Promise(() => {}));
		const { fuel, url } = await startReview(repo);
		const page = await visit(url);
		await send(page, 'First');
		await until(() => model.requests.length > 0);
		await send(page, 'Second');
		await see(page.locator('.waiting', { hasText: 'Second' }), 'Not sent yet');
		await page.getByLabel('Comment on the whole plan').fill('Third');
		await page.locator('.item[data-key=T1]').click({ position: { x: 5, y: 5 } });
		await page.keyboard.type('cFourth');
		await until(async () => (await api(url).get('approval')).unsent.at(-1).text === 'Fourth');

		fuel.child.kill('SIGTERM');
		const [, printed] = (await fuel.result).stderr.split('These comments were not sent:');
		expect(printed.match(/First|Second|Third|Fourth/g)).toEqual(['Second', 'Third', 'Fourth']);
		await page.locator('.waiting').getByText('Not sent', { exact: true }).waitFor();
	});

	test('a table is a table, a quotation has its own line, and the approval lists text that was only typed', async () => {
		const prose =
			'One line,\nand the next.\n| Tier | Limit |\n| --- | --- |\n| Free | `100` |\n| Paid | 600 |\n\n```\nup\naway\n```';
		const { page } = await review(project({ [draftPath]: rateLimit.replace(/Out of scope.*/, prose) }));
		expect(await page.locator('.document :is(th, td)').allInnerTexts()).toEqual([
			'Tier',
			'Limit',
			'Free',
			'100',
			'Paid',
			'600',
		]);
		for (const words of ['the next', 'Paid', 'away']) await commentOn(page, words, `On ${words}`);
		expect(await page.getByRole('button', { name: /^Line/ }).allInnerTexts()).toEqual([
			'Line 10',
			'Line 14',
			'Line 18',
		]);

		const note = page.getByLabel('Comment on the whole plan');
		await note.fill('Half a thought');
		await note.dispatchEvent('keydown', { key: 'Escape', isComposing: true });
		expect(await note.evaluate((field) => field === document.activeElement)).toBe(true);
		await press(page, 'Approve…');
		await see(page.locator('.approval'), 'You have 4 comments');
		await see(page.locator('.approval'), 'Half a thought');
		await press(page, 'Cancel');

		await page.keyboard.type('/quota');
		expect(await page.locator('.found').innerText()).toBe('1 of 2');
		expect(await page.locator('.details .link').allInnerTexts()).toEqual([
			'T1 Add a token bucket',
			'T4 Show the quota on the dashboard',
		]);
		await page.keyboard.type('z');
		expect(await page.locator('.found').innerText()).toBe('No match');
	});

	test('revisions name who made them and which was accepted, and only an approval is announced as one', async () => {
		const repo = project(rateLimitFiles);
		const { id, plan_file } = trackerOf(repo).accept(draftPath, { paused: true });
		const accepted = repo.read(plan_file);
		const { fuel, url } = await startReview(repo, id);
		const page = await visit(url);
		repo.write({ [plan_file]: accepted.replace('is 100', 'is 600').replace('Add a quota', 'Add the quota') });
		await see(page.locator('.banner'), 'T3 renamed, text changed');
		await open(page, 'Changes');
		await page.reload();
		await see(page.locator('ins'), '600');
		await press(page, 'Dismiss');
		expect(page.requested.filter((address) => address.includes('from=&'))).toEqual([]);

		repo.write({ [plan_file]: accepted });
		await see(page.locator('.banner'), 'Revision 3');
		const [first] = trackerOf(repo).tasks();
		trackerOf(repo).update(first.id, { status: 'done' });
		await see(page.locator('.banner'), 'T1 ticked');
		repo.write({ [plan_file]: repo.read(plan_file).replace('[ ] T2', '[x] T2') });
		await see(page.locator('.banner'), 'T2 ticked');
		expect((await page.getByLabel('From revision').locator('option').allInnerTexts()).slice(2)).toEqual([
			'Revision 3 · as last accepted · user · T3 renamed, text changed',
			'Revision 4 · fuel · T1 ticked',
			'Revision 5 · user · T2 ticked',
		]);
		await press(page, 'Approve…');
		await press(page, 'Apply the changes');
		await see(page.locator('.banner'), 'Approved.');
		await fuel.waitFor('Move to execution?');
	});
});

test.each([
	['Out of scope', 'Not now', 'Plan'],
	['A client over', 'Anyone over', 'Acceptance Criteria'],
	['- [ ] AC1 A client over its limit gets 429 with Retry-After\n', '', 'Acceptance Criteria'],
	['Out of scope', '```sh\n# A comment\n```\n\nOut of scope', 'Plan'],
])('the hunk that changes %j has the heading of that line', (old, text, heading) => {
	expect(compare(rateLimit, rateLimit.replace(old, text)).hunks.map((hunk) => hunk.heading)).toEqual([heading]);
});
