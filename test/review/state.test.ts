import { describe, expect, test } from 'vitest';
import { until } from '../../harness/test-project.js';
import { call, inOrder } from '../../harness/scripted-api.js';
import { writeStatus } from '../../src/tracker/work/task-rows.ts';
import { chromiumBin } from '../support/chromium.js';
import { project } from '../support/project.js';
import { trackerOf } from '../support/tracker.js';
import { draftPath, largePlan, rateLimit, rateLimitFiles } from './plans.js';
import { api, commentOn, isInSight, open, press, see, send, serve, useBrowser } from './reviewing.js';

const edit = (old, text) => call('mcp__fuel__edit_plan', { edits: [{ old, new: text }] });
const options = ['One', 'Two', 'Three'].map((label, index) => ({
	label: index === 0 ? `${label} (Recommended)` : label,
	description: label,
}));

function pausedEpic(text = rateLimit) {
	const repo = project({ ...rateLimitFiles, [draftPath]: text });
	const tracker = trackerOf(repo);
	const { id, plan_file } = tracker.accept(draftPath, { paused: true });
	const change = (old, replacement) => repo.write({ [plan_file]: repo.read(plan_file).replace(old, replacement) });
	return { repo, tracker, id, change };
}

describe.skipIf(!chromiumBin)('the review page keeps up with the tracker, the planner and its own tabs', () => {
	const visit = useBrowser();

	test('it shows the commands and titles that the tasks will have, not those of the file', async () => {
		const { repo, tracker, id, change } = pausedEpic();
		tracker.update(`${id}/T3`, { verify: ['make quota'] });
		tracker.update(`${id}/T1`, { status: 'done' });
		change('Add a token bucket', 'Add a sliding window');
		change('Show the quota', 'Draw the quota');
		const page = await visit((await serve(repo)).url);

		await press(page, 'Approve…');
		await see(page.getByRole('dialog'), 'npm test -- limit');
		expect(await page.locator('.approval .command').allInnerTexts()).toEqual([
			'npm test -- bucket',
			'make quota',
			'npm test -- dashboard',
			'npm test -- limit',
		]);
		await press(page, 'Cancel');
		const card = (key) => page.locator(`.item[data-key=${key}]`).innerText();
		expect(await card('T1')).toMatch(/Done under its old title.*Add a token bucket/s);
		expect(await card('T3')).toContain('make quota');
		await open(page, 'Graph');
		expect(await page.locator('.node[data-state=done] .node-title').innerText()).toBe('Add a token bucket');
	});

	test("the approval of a draft shows the plan's decisions", async () => {
		const decisions = 'Decisions to check:\n\n- Buckets live in **memory**\n\n$&';
		const page = await visit((await serve(project({ [draftPath]: rateLimit.replace('Out of scope', decisions) }))).url);
		await press(page, 'Approve…');
		expect(await isInSight(page.getByRole('dialog').getByText('Buckets live in memory'))).toBe(true);
	});

	test('the approval leads with the changes and marks a new command, and its banner follows the epic', async () => {
		const { repo, tracker, id, change } = pausedEpic(
			largePlan(15).replace(/`npm test`/g, (_, at) => `\`check ${at}\``),
		);
		change(/- \[ \] T7 .*\n.*\n.*\n/, '');
		change(/$/, '- [ ] T16 Archive\n  - verify: `check archive`\n');
		const page = await visit((await serve(repo)).url, { viewport: { width: 1200, height: 600 } });

		await press(page, 'Approve…');
		const row = (text) => page.locator('.approval li', { hasText: text });
		expect(await isInSight(row('no longer in the plan'))).toBe(true);
		expect(await isInSight(row('check archive'))).toBe(true);
		expect(await row(/New/).locator('.command').allInnerTexts()).toEqual(['check archive']);
		await press(page, 'Apply the changes');
		await see(page.locator('.banner'), `${id} is paused`);
		tracker.unpause([id]);
		await see(page.locator('header'), 'Open');
		expect(await page.locator('.banner').innerText()).not.toContain('paused');
	});

	test('every edit since the last reading is shown, after a reload too, and a reopened review has its conversation', async () => {
		const repo = project(rateLimitFiles);
		const last = rateLimit.slice(rateLimit.indexOf('### Frontend'));
		await repo.script(inOrder(edit(last, ''), edit('is 100', 'is 600'), 'Both are done.'));
		const first = await serve(repo);
		const page = await visit(first.url);
		await send(page, 'Drop the dashboard');
		await see(page, 'Both are done.');
		expect(await page.locator('.banner').innerText()).toContain('-1 task, text changed');
		await page.reload();
		await see(page, 'Both are done.');
		expect(await page.locator('.banner').innerText()).toContain('-1 task, text changed');
		await open(page, 'Changes');
		await see(page.locator('ins'), '600');
		expect(await page.locator('.diff-row.removed', { hasText: 'T4 Show' }).count()).toBe(1);

		await press(page, 'Switch between light and dark');
		await first.close();
		await page.goto(`${(await serve(repo)).url}#changes`);
		await see(page.locator('ins'), '600');
		expect(await page.locator('.diff-row.removed', { hasText: 'T4 Show' }).count()).toBe(1);
		expect(await page.locator('.messages').innerText()).toMatch(/Drop the dashboard.*Both are done/s);
		expect(await page.evaluate(() => document.documentElement.style.colorScheme)).toBe('dark');
	});

	test('an answer survives a reload, and Enter takes the choice that has the focus', async () => {
		const repo = project(rateLimitFiles);
		const questions = ['Store?', 'Headers?', 'Logs?'].map((question, index) => ({
			question,
			header: 'Choice',
			multiSelect: index > 0,
			options,
		}));
		const model = await repo.script(inOrder(call('AskUserQuestion', { questions }), 'Noted.'));
		const { url, close } = await serve(repo);
		const page = await visit(url);
		await send(page, 'Ask me');
		await page.getByLabel('In your own words').fill('Postgres');
		await page.reload();
		await press(page, 'Answer');
		await see(page.locator('form'), 'Headers?');
		const box = (name) => page.getByRole('checkbox', { name });
		await box('Three').press('Enter');
		await see(page.locator('form'), 'Logs?');
		await box('Two').check();
		await box('One').uncheck();
		await page.keyboard.press('Enter');

		await see(page, 'Noted.');
		expect(model.requests[1].last).toMatch(/Store\?\W+Postgres.*Headers\?\W+Three".*Logs\?\W+Two"/);
		expect(await close()).toBe('');
	});

	test('a comment that is deleted while it is being edited is gone', async () => {
		const { url, close } = await serve(project(rateLimitFiles));
		const page = await visit(url);
		await commentOn(page, 'Health checks', 'And metrics?');
		await press(page, 'Edit');
		await page.keyboard.type('!');
		await page.getByRole('button', { name: 'Delete' }).press('Enter');
		await page.locator('.comment').waitFor({ state: 'detached' });
		expect(await page.locator('.composer').isVisible()).toBe(false);
		expect(await close()).toBe('');
	});

	test('text from a closed tab can be read, saved or discarded in another', async () => {
		const { url } = await serve(project(rateLimitFiles));
		const unsent = async () => (await api(url).get('approval')).unsent.map(({ text }) => text);
		const [page, closed] = [await visit(url), await visit(url)];
		await closed.getByLabel('Comment on the whole plan').fill('Keep this');
		await closed.locator('.item[data-key=T1]').click({ position: { x: 5, y: 5 } });
		await closed.keyboard.type('cDrop');
		await until(async () => (await unsent()).includes('Drop'));
		await closed.close();

		await page.reload();
		await see(page, 'Drop');
		const card = (text) => page.locator('.comment', { hasText: text });
		expect(await page.locator('.comment > p').allInnerTexts()).toEqual(['Keep this', 'Drop']);
		await press(card('Drop'), 'Discard');
		await press(card('Keep this'), 'Save');
		await see(page, 'Send 1 comment');
		await until(async () => (await unsent()).join() === 'Keep this');
	});

	test("the graph shows which blockers are done and why a task stopped, and leads to a long task's title", async () => {
		const { repo, tracker, id } = pausedEpic(rateLimit.replace('  Health checks', `${'  A case.\n\n'.repeat(60)}$&`));
		tracker.update(`${id}/T1`, { status: 'done' });
		const failure = { stopReason: 'budget_exceeded', reason: 'It took 5 iterations.' };
		tracker.use((db) => writeStatus(db, tracker.task(`${id}/T2`).id, 'failed', failure));
		const page = await visit((await serve(repo)).url);

		await page.keyboard.type('/T2');
		const details = await page.locator('.details').innerText();
		expect(details).toMatch(/T1 Add a token bucket\s+Done/);
		expect(details).toMatch(/ran out of budget.*5 iterations.*fuel retry/s);
		expect(details).not.toContain('budget_exceeded');
		await press(page, 'Show in plan');
		expect(await isInSight(page.locator('.item[data-key=T2] .item-head'))).toBe(true);
	});
});
