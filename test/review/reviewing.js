import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import { until } from '../../harness/test-project.js';
import { findPlan } from '../../src/plan/store.ts';
import { startReviewServer } from '../../src/review/server.ts';
import { PlanSession } from '../../src/session/plan-session.ts';
import { trackerOf } from '../support/tracker.js';

export const addressIn = (text) => /http:\/\/127\.0\.0\.1:\d+\/[\w-]{32}\//.exec(text)?.[0];

/** Starts `fuel plan review`, with its stdin open. */
export async function startReview(sandbox, ...args) {
	const fuel = sandbox.start('plan', 'review', ...args);
	const url = await until(
		() => addressIn(fuel.stdout),
		() => `an address in:\n${fuel.stdout}\n${fuel.stderr}`,
	);
	return { fuel, url };
}

/** Serves the project's first plan from this process, for tests that need no terminal. `close` gives the unsent text. */
export async function serve(repo) {
	const tracker = trackerOf(repo);
	const file = findPlan(tracker.project, '1', repo.root);
	const session = new PlanSession({ cwd: repo.root, env: repo.env, web: false }, { file, startsLazily: true });
	const server = await startReviewServer({ tracker, session, canApprove: true, file });
	const ended = session.run();
	let closed;
	const close = () => {
		session.end();
		return (closed ??= ended.then(() => server.close()));
	};
	repo.defer(close);
	return { url: server.url, session, close };
}

/** Calls the server as its own page does. */
export function api(url) {
	const headers = { origin: new URL(url).origin };
	return {
		get: async (path) => (await fetch(url + path)).json(),
		post: (path, body) => fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body) }),
	};
}

export const comment = (text) => ({ id: crypto.randomUUID(), quote: 'token bucket', line: 7, revision: 1, text });

/**
 * One browser for the tests of a block, and one tab for as many as need only one: a new tab costs more than most tests.
 * Gives the function that opens a page; any error in one fails its test.
 */
export function useBrowser() {
	let browser;
	let spare;
	beforeAll(async () => {
		browser = await launchChromium();
		spare = await browser.newPage();
	});
	afterAll(() => browser.close());
	return async (url, { viewport = { width: 1360, height: 860 }, colorScheme = 'light' } = {}) => {
		const isReused = spare !== undefined;
		const page = spare ?? (await browser.newPage());
		spare = undefined;
		const [errors, requested] = [[], []];
		page.setDefaultTimeout(120_000);
		page.on('pageerror', (error) => errors.push(error.message));
		page.on('request', (request) => requested.push(request.url()));
		onTestFinished(async () => {
			if (isReused) {
				await page.removeAllListeners('pageerror').removeAllListeners('request').goto('about:blank');
				await page.context().clearCookies();
				spare = page;
			} else await page.close();
			expect(errors).toEqual([]);
		});
		await page.setViewportSize(viewport);
		await page.emulateMedia({ colorScheme });
		await page.goto(url);
		await page.locator('.document').waitFor();
		return Object.assign(page, { requested });
	};
}

/** Drags the mouse across words that lie on one line. */
export async function select(page, words) {
	const { left, right, y } = await page.evaluate((wanted) => {
		const walker = document.createTreeWalker(document.querySelector('.document'), NodeFilter.SHOW_TEXT);
		while (!walker.nextNode().data.includes(wanted));
		const node = walker.currentNode;
		node.parentElement.scrollIntoView({ block: 'center' });
		const range = new Range();
		range.setStart(node, node.data.indexOf(wanted));
		range.setEnd(node, range.startOffset + wanted.length);
		const box = range.getBoundingClientRect();
		return { left: box.left, right: box.right, y: box.top + box.height / 2 };
	}, words);
	await page.mouse.move(left + 1, y);
	await page.mouse.down();
	await page.mouse.move(right - 1, y, { steps: 3 });
	await page.mouse.up();
}

export async function commentOn(page, words, text) {
	await select(page, words);
	await page.getByRole('button', { name: 'Comment', exact: true }).click();
	await page.getByLabel('Comment', { exact: true }).fill(text);
	await page.getByRole('button', { name: 'Save comment' }).click();
	await page.locator('.comment', { hasText: text }).waitFor();
}

export const press = (page, name) => page.getByRole('button', { name }).click();
export const open = (page, name) => page.getByRole('tab', { name }).click();
export const see = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();

export async function send(page, text) {
	await page.keyboard.press('m');
	await page.getByLabel('Comment on the whole plan').fill(text);
	await press(page, 'Send 1 comment');
}

/** Whether the middle of an element is on screen, with nothing over it. */
export const isInSight = (locator) =>
	locator.evaluate((element) => {
		const { x, y, width, height } = element.getBoundingClientRect();
		return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
	});
