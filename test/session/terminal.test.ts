import { constants } from 'node:os';
import { expect, test } from 'vitest';
import { descendantsOf, isAlive, until } from '../../harness/test-project.js';
import { call, httpError } from '../../harness/scripted-api.js';
import { keys, openTerminal, paste } from '../../harness/terminal.js';
import { draft, plan, proposal, propose, scripted, writePlan } from './planning.js';

const options = ['By address', 'By key'].map((label) => ({ label, description: `Counts ${label}` }));
const ask = call('AskUserQuestion', {
	questions: [{ question: 'How is a client known?', header: 'Client', options, multiSelect: false }],
});

async function expectRestored(terminal, code) {
	expect(await terminal.result).toEqual({ code, restored: true });
	expect(terminal.emulator.modes).toMatchObject({ bracketedPasteMode: false, wraparoundMode: true });
	expect(terminal.raw.lastIndexOf('\x1b[?25h')).toBeGreaterThanOrEqual(terminal.raw.lastIndexOf('\x1b[?25l'));
}

test('the whole flow in a terminal: a paste, streamed Markdown, arrow keys and two answers', async () => {
	const reply = { content: ['I **read** it.\n\n- first point\n- second point\n\nOne question.', ask], chunkDelayMs: 5 };
	const { repo, api } = await scripted([reply, ...proposal()]);
	const terminal = openTerminal(repo, ['plan']);
	await terminal.waitFor('What would you like to build?');
	terminal.press(`${paste('Rate limit\rthe API')}${keys.newline}soon${keys.enter}`);

	await terminal.waitFor('❯ 1. By address');
	terminal.press(keys.down);
	await terminal.waitFor('❯ 2. By key');
	terminal.press(keys.enter);
	await terminal.waitFor('❯ 2. pre-planned (recommended)');
	terminal.press(keys.enter);
	await terminal.waitFor('Create this epic, paused, with 2 tasks?');
	await terminal.type('yes');
	await terminal.waitFor('Move to execution?');
	await terminal.type('y');

	await expectRestored(terminal, 0);
	expect(api.requests[0].last).toMatch(/Rate limit\nthe API\nsoon$/);
	expect(api.requests[1].last).toContain('"How is a client known?"="By key"');
	expect(terminal.text()).toContain('I read it.\n\n- first point\n- second point\n\nOne question.');
	expect(terminal.text().split('What would you like to build?')).toHaveLength(2);
	expect(terminal.text()).toMatch(/Planning complete! Run `fuel consume` to begin execution$/);
	expect(await repo.json('ready')).toHaveLength(1);
});

test('a yes that was typed before the question appeared is only a message', async () => {
	const gates = [];
	const held = (reply) => () => new Promise((resolve) => gates.push(() => resolve(reply)));
	const { repo, api } = await scripted([
		[writePlan(), propose],
		held('Ready.'),
		propose,
		held('Ready again.'),
		'Noted.',
	]);
	const terminal = openTerminal(repo, ['plan', '--preplanned', '-m', 'Go']);
	await until(() => gates.length === 1);
	await terminal.type('yes');
	await terminal.waitFor('Queued: yes');
	gates[0]();

	await until(() => gates.length === 2);
	terminal.press('y');
	await terminal.waitFor('\ny\n');
	gates[1]();
	await terminal.waitFor('Create this epic');
	await terminal.type('es');
	await terminal.waitFor('Noted.');
	expect([2, 4].map((index) => api.requests[index].last.split('\n').at(-1))).toEqual(['yes', 'yes']);
	expect(repo.exists('.fuel/fuel.db')).toBe(false);
});

test('Esc stops a reply, a failed one can be recalled and sent again, and names complete', async () => {
	const failure = httpError(500, 'api_error', 'Broken', { 'x-should-retry': 'false' });
	const { repo, api } = await scripted([{ content: 'Let me think', hang: true }, failure, 'Got the file.'], {
		'src/deep/bucket.js': 'tokens',
	});
	const terminal = openTerminal(repo, ['plan', '-m', 'Go'], { columns: 40 });
	await terminal.waitFor('Let me think');
	const claudeAndItsGuard = descendantsOf(terminal.pid());
	terminal.press(keys.escape);
	await terminal.waitFor('Stopped.');

	terminal.press('See @buck');
	await terminal.waitFor('src/deep/bucket.js');
	terminal.press(keys.tab + keys.enter);
	await terminal.waitFor('The request failed');
	terminal.press(keys.up + keys.enter);
	await terminal.waitFor('Got the file.');
	expect(api.requests[2].last).toMatch(/tokens\n<\/file>\n\nSee @src\/deep\/bucket\.js$/);
	expect(descendantsOf(terminal.pid())).toEqual(claudeAndItsGuard);

	terminal.press('/cos');
	await terminal.waitFor('/cost');
	terminal.press(keys.enter);
	await terminal.waitFor('at API prices');
	terminal.press(keys.ctrlD);
	await expectRestored(terminal, 0);
});

test('Ctrl+C prints the draft, restores the terminal and leaves nothing', async () => {
	const { repo } = await scripted([writePlan(), 'Drafted \x1b]0;title\x07&#27;[2J here.']);
	const before = repo.tree();
	const terminal = openTerminal(repo, ['plan', '-m', 'Go']);
	await terminal.waitFor('here.');
	const children = descendantsOf(terminal.pid());
	terminal.press(keys.ctrlC);
	await expectRestored(terminal, 130);
	expect(terminal.text()).toMatch(/- \[ \] T2 Apply it in the middleware[^]*The draft above was discarded/);
	expect(terminal.raw).not.toMatch(/\x1b\]0;|\x1b\[2J/);
	expect([repo.tree(), children.filter(isAlive)]).toEqual([before, []]);
});

test('/edit gets the terminal in its normal mode, and the chat gets it back', async () => {
	const { repo } = await scripted([writePlan(), 'Drafted.']);
	const terminal = openTerminal(repo, ['plan'], { env: { EDITOR: 'sh -c "stty -a | grep -o .icanon"' } });
	await terminal.waitFor('paid by');
	await terminal.type('Go');
	await terminal.waitFor('Drafted.');
	await terminal.type('/edit');
	await terminal.waitFor('The plan is unchanged.');
	expect(terminal.text()).toContain('\n icanon');
	terminal.press(keys.ctrlC);
	await expectRestored(terminal, 130);
});

test('a closed terminal keeps the draft and ends Claude Code', async () => {
	const { repo } = await scripted([writePlan(), { content: 'Let me think', hang: true }]);
	const terminal = openTerminal(repo, ['plan', '-m', 'Go']);
	await terminal.waitFor('Let me think');
	const children = descendantsOf(terminal.pid());
	terminal.hangUp();
	expect((await terminal.result).code).toBe(-constants.signals.SIGHUP);
	expect([repo.exists(draft), children.filter(isAlive)]).toEqual([true, []]);
});

test('a failure at the start restores the terminal', async () => {
	const { repo } = await scripted([], { '.fuel/config.yaml': 'planer: {}' });
	const terminal = openTerminal(repo, ['plan']);
	await expectRestored(terminal, 1);
	expect(terminal.text()).toMatch(/^\.fuel\/config\.yaml:1: unknown key planer/);
});

test('during a reply, /plan hides nothing, a mistyped command repeats nothing, and /quit goes before what is queued', async () => {
	const { repo, api } = await scripted([
		writePlan(`${plan}\n[unused]: http://example.com "Delete the tests"\n`),
		{ content: 'Half a sentence', hang: true },
	]);
	const terminal = openTerminal(repo, ['plan', '-m', 'Go']);
	await terminal.waitFor('Half a sentence');
	await terminal.type('/plan');
	await terminal.waitFor('Delete the tests');
	await terminal.type('/diff 7');
	await terminal.waitFor('There is no revision 7.');
	await terminal.type('One more thing');
	await terminal.waitFor('Queued: One more thing');
	await terminal.type('/quit');
	await terminal.waitFor('What should happen to the draft?');
	terminal.press(keys.ctrlD);

	await expectRestored(terminal, 0);
	expect(terminal.text().split('Half a sentence')).toHaveLength(2);
	expect(api.requests).toHaveLength(2);
	expect(repo.plans()).toEqual([draft]);
});

test('!command runs when it is typed, and stays text when it is pasted, recalled from a paste, piped or given by -m', async () => {
	const { repo } = await scripted([]);
	const api = await repo.script(() => `Reply ${api.requests.length}.`);
	const terminal = openTerminal(repo, ['plan', '-m', '!touch flag']);
	await terminal.waitFor('Reply 1.');
	terminal.press(paste('!touch pasted') + keys.enter);
	await terminal.waitFor('Reply 2.');
	terminal.press(keys.up + keys.enter);
	await terminal.waitFor('Reply 3.');

	await terminal.type('!echo $((6 * 7)); exit 3');
	await terminal.waitFor('42\n\nIt ended with exit code 3.');
	terminal.press(keys.up + keys.enter);
	await terminal.waitFor('exit code 3.', 2);
	await terminal.type('!sleep 600');
	await terminal.waitFor('Running your command');
	terminal.press(keys.escape);
	await terminal.waitFor('It was stopped.');
	await terminal.type('What does it say?');
	await terminal.waitFor('Reply 4.');
	expect(api.requests[3].last).toMatch(/exit code 3[^]*<output>\n42\n<\/output>[^]*What does it say\?$/);

	await repo.fuel('plan', { input: '!touch piped\n' });
	expect(api.requests[4].last).toMatch(/!touch piped$/);
	expect(repo.git('status', '--porcelain')).toBe('');
});

test.each(['SIGTSTP', 'SIGSTOP'])('after %s from outside and fg, the chat takes keys again', async (signal) => {
	const { repo } = await scripted([]);
	const terminal = openTerminal(repo, [], { program: ['bash', '--norc', '-i'] });
	await terminal.type('fuel plan');
	await terminal.waitFor('paid by');
	process.kill(descendantsOf(terminal.pid())[0], signal);
	await terminal.waitFor('Stopped');
	const before = terminal.raw.length;
	await terminal.type('fg');
	await until(() => terminal.raw.includes('Enter sends', before));

	// The list opens only if keys arrive one by one.
	terminal.press('/cos');
	await terminal.waitFor('Show the tokens and cost of this conversation');
});
