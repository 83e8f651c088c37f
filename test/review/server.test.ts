import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { until } from '../../harness/test-project.js';
import { call, inOrder } from '../../harness/scripted-api.js';
import { openTerminal } from '../../harness/terminal.js';
import { trackerOf } from '../support/tracker.js';
import { draftPath, rateLimit, rateLimitFiles } from './plans.js';
import { addressIn, api, comment, serve, startReview } from './reviewing.js';

const raiseLimit = call('mcp__fuel__edit_plan', { edits: [{ old: 'is 100 requests', new: 'is 600 requests' }] });

// `fetch` does not let a caller choose the Host header.
function statusOf(url, { method = 'GET', headers, body } = {}) {
	return new Promise((resolve, reject) => {
		const onResponse = (response) => resolve(response.resume().statusCode);
		request(url, { method, headers }, onResponse).on('error', reject).end(body);
	});
}

test('requests without the token, or with another Host or Origin, do nothing', async () => {
	const repo = project(rateLimitFiles);
	const before = repo.tree();
	const { fuel, url } = await startReview(repo);
	const { origin, port } = new URL(url);
	const body = JSON.stringify({ token: (await api(url).get('approval')).token });
	const approve = (base, headers) => statusOf(`${base}approve`, { method: 'POST', headers, body });

	for (const base of [`${origin}/`, `${origin}/${'x'.repeat(32)}/`, `${url.slice(0, -2)}/`]) {
		for (const path of ['', 'page.js', 'events', 'approval', 'diff?from=1&to=1'])
			expect(await statusOf(base + path)).toBe(403);
		expect(await approve(base, { origin })).toBe(403);
	}
	const renamed = { host: `example.test:${port}`, origin: `http://example.test:${port}` };
	for (const headers of [{}, { origin: 'null' }, { origin: 'http://127.0.0.1:1' }, renamed])
		expect(await approve(url, headers)).toBe(403);
	expect(await statusOf(url, { headers: { host: renamed.host } })).toBe(403);
	expect(await statusOf(url, { headers: { host: `localhost:${port}` } })).toBe(200);
	expect(repo.tree()).toEqual(before);

	expect(await approve(url, { origin })).toBe(200);
	await fuel.waitFor('Move to execution?');
});

test('a malformed request is refused, and the page goes on', async () => {
	const { url } = await serve(project(rateLimitFiles));
	const page = api(url);
	for (const [path, body] of [
		['comments', comment('  ')],
		['comments', undefined],
		['approve', { token: 'x', mode: 'fast' }],
	])
		expect((await page.post(path, body)).status).toBe(400);
	expect(await (await page.post('send')).text()).toBe('There are no comments to send.');
	expect(await (await fetch(`${url}diff?from=1&to=9`)).text()).toBe('There is no revision 9.');
	expect((await page.get('approval')).revision).toBe(1);
});

test('a yes to an earlier text, or to another mode, approves nothing', async () => {
	const repo = project(rateLimitFiles);
	const page = api((await serve(repo)).url);
	const { token } = await page.get('approval');
	expect((await page.post('approve', { token, mode: 'self-guided' })).status).toBe(409);
	repo.write({ [draftPath]: rateLimit.replace('npm test -- bucket', 'npm run other') });

	expect(await (await page.post('approve', { token })).text()).toContain('The plan changed since the preview.');
	expect(trackerOf(repo).epics()).toEqual([]);
});

test('a plan with an error cannot be approved', async () => {
	const repo = project({ [draftPath]: rateLimit.replace('after: T3', 'after: T9') });
	const page = api((await serve(repo)).url);

	const response = await page.post('approve', { token: (await page.get('approval')).token });
	expect(await response.text()).toContain('T4 comes after unknown task T9');
	expect(trackerOf(repo).epics()).toEqual([]);
});

test('Ctrl+C ends the server, prints unsent comments, and leaves no trace', async () => {
	const repo = project(rateLimitFiles);
	const { fuel, url } = await startReview(repo);
	repo.write({ [draftPath]: `${rateLimit}\nMore.\n` });
	const before = repo.tree();
	expect((await api(url).get('approval')).revision).toBe(2);
	await api(url).post('comments', comment('Why not a sliding window?'));
	fuel.child.kill('SIGINT');

	const { code, stderr } = await fuel.result;
	expect(code).toBe(130);
	expect(stderr).toContain('> token bucket\n\nWhy not a sliding window?');
	expect(repo.tree()).toEqual(before);
	await expect(fetch(url)).rejects.toThrow();
});

test('with no Claude Code and no stdin, comments stay unsent and the plan can still be approved', async () => {
	const repo = project(rateLimitFiles);
	const { fuel, url } = await startReview(repo, { env: { FUEL_CLAUDE_BIN: repo.path('missing') } });
	fuel.child.stdin.end();
	const page = api(url);
	await page.post('comments', comment('Too strict'));
	expect(await (await page.post('send')).text()).toContain('FUEL_CLAUDE_BIN');

	const { token } = await page.get('approval?mode=self-guided');
	expect((await page.post('approve', { token, mode: 'self-guided' })).status).toBe(200);
	const { code, stdout, stderr } = await fuel.result;
	const [epic] = trackerOf(repo).epics();
	expect(code).toBe(0);
	expect(epic).toMatchObject({ status: 'paused', self_guided: true });
	expect(stdout).toContain(`Created ${epic.id}`);
	expect(stderr).toContain('Too strict');
});

test('with no stdin it serves on after a reply, declines a read outside, and Ctrl+C keeps the revision', async () => {
	const repo = project(rateLimitFiles);
	const outside = join(repo.top, 'notes.txt');
	writeFileSync(outside, 'private notes');
	const model = await repo.script(inOrder(call('Read', { file_path: outside }), raiseLimit, 'Raised it.', 'Yes.'));
	const { fuel, url } = await startReview(repo);
	fuel.child.stdin.end();
	for (const [text, reply] of [
		['Allow 600', 'Raised it.'],
		['/quit', 'Yes.'],
	]) {
		await api(url).post('comments', comment(text));
		await api(url).post('send');
		await fuel.waitFor(reply);
	}
	fuel.child.kill('SIGINT');

	expect((await fuel.result).code).toBe(130);
	expect(repo.read(draftPath)).toContain('is 600 requests');
	expect(model.requests.at(-1).last).toContain('/quit');
	expect(model.requests.at(-1).all).not.toContain('private notes');
});

test('the page cannot answer the question that releases the epic', async () => {
	const repo = project(rateLimitFiles);
	const { fuel, url } = await startReview(repo, '--json');
	const page = api(url);
	await page.post('approve', { token: (await page.get('approval')).token });
	await fuel.waitFor('"kind":"transition"');
	const events = fuel.stdout
		.trim()
		.split('\n')
		.map((line) => JSON.parse(line));

	expect(events[0]).toEqual({ type: 'review', url, plan_file: draftPath });
	expect((await page.post('answer', { question: events.at(-1).question.id, choices: [0] })).status).toBe(409);
	expect(trackerOf(repo).epics()).toMatchObject([{ status: 'paused' }]);
});

test('a file outside .fuel/plans can only be read', async () => {
	const repo = project({ 'docs/plan.md': rateLimit });
	const page = api((await startReview(repo, 'docs/plan.md')).url);
	await page.post('comments', comment('Change it'));

	expect(await (await page.post('send')).text()).toContain('fuel plan --from docs/plan.md');
	expect((await page.post('approve', { token: (await page.get('approval')).token })).status).toBe(409);
});

test('$BROWSER gets the address; when it fails, the user is told to open it', async () => {
	const repo = project(rateLimitFiles);
	const [opener, record] = [join(repo.bin, 'my browser'), join(repo.top, 'opened')];
	writeFileSync(opener, `#!/bin/sh\necho "$@" > '${record}.tmp' && mv '${record}.tmp' '${record}'\n`);
	chmodSync(opener, 0o755);

	const { url } = await startReview(repo, { env: { BROWSER: `false:${opener}` } });
	await until(() => existsSync(record));
	expect(readFileSync(record, 'utf8')).toBe(`${url}\n`);
	const { fuel } = await startReview(repo, { env: { BROWSER: 'false --new-tab %s' } });
	await fuel.waitFor('Open that address in a browser');
});

test('no plan, a taken port and a run each get a plain refusal', async () => {
	expect(await project().fuel('plan', 'review')).toMatchObject({
		code: 1,
		stderr: expect.stringContaining('There is no plan yet.'),
	});
	const repo = project(rateLimitFiles);
	const other = createServer();
	await new Promise((resolve) => other.listen(0, '127.0.0.1', resolve));
	repo.defer(() => other.close());
	const taken = await repo.fuel('plan', 'review', '--port', String(other.address().port));
	expect(taken).toMatchObject({ code: 1, stderr: expect.stringContaining('Name another with --port') });
	const inRun = await repo.fuel('plan', 'review', { env: { FUEL_RUN_ID: 'r-1' } });
	expect(inRun).toMatchObject({ code: 1, stderr: expect.stringContaining('refused inside a run') });
});

test('in a terminal, a yes typed before the approval does not release the epic', async () => {
	const repo = project(rateLimitFiles);
	await repo.script(() => 'What is the yes for?');
	const terminal = openTerminal(repo, ['plan', 'review']);
	const page = api(await until(() => addressIn(terminal.text())));
	await terminal.type('yes');
	await page.post('approve', { token: (await page.get('approval')).token });
	await terminal.waitFor('Move to execution?');
	terminal.press('\r');
	await terminal.waitFor('What is the yes for?');
	terminal.press('\x03');

	expect(await terminal.result).toMatchObject({ code: 130, restored: true });
	expect(trackerOf(repo).epics()).toMatchObject([{ status: 'paused' }]);
});

test('/review ends with its conversation, and Ctrl+C there still leaves nothing behind', async () => {
	const repo = project();
	const before = repo.tree();
	await repo.script(inOrder(call('mcp__fuel__write_plan', { markdown: rateLimit }), 'Written.'));
	const fuel = repo.start('plan', '-m', 'Rate limit the API');
	fuel.type('/review');
	const url = await until(() => addressIn(fuel.stdout));
	const events = await fetch(`${url}events`);
	fuel.child.kill('SIGINT');

	expect(await events.text()).toContain('"hasEnded":true');
	expect((await fuel.result).code).toBe(130);
	expect(repo.tree()).toEqual(before);
});

test('/review in a discussion takes comments, and approves nothing', async () => {
	const repo = project(rateLimitFiles);
	await repo.script(inOrder('It is simpler.'));
	const fuel = repo.start('plan', 'discuss', '1');
	fuel.type('/review');
	const page = api(await until(() => addressIn(fuel.stdout)));
	expect((await page.post('approve', { token: (await page.get('approval')).token })).status).toBe(409);
	await page.post('comments', comment('Why?'));
	await page.post('send');

	await fuel.waitFor('It is simpler.');
	expect(trackerOf(repo).epics()).toEqual([]);
});
