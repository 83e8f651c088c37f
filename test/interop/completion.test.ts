import { describe, expect, test } from 'vitest';
import { readCatalog } from '../../src/commands/cli/spec.ts';
import { positionIn } from '../../src/commands/cli/position.ts';
import { project } from '../support/project.js';
import { onPath } from '../../harness/test-project.js';
import { keys, openTerminal } from '../../harness/terminal.js';

const commands = readCatalog();
const offered = (line) => positionIn(line, commands).candidates.map(({ value }) => value);

test('every command and flag of the help is offered, and no hidden command', () => {
	for (const { name, group, options = {} } of commands) {
		const words = name.split(' ');
		expect(offered(['fuel', ...words.slice(0, -1), ''].join(' ')).includes(words.at(-1))).toBe(group !== undefined);
		const flags = [...Object.keys(options), 'json', 'cwd', 'help'].map((flag) => `--${flag}`);
		if (group) expect(offered(`fuel ${name} --`)).toEqual(flags);
	}
});

test.each([
	['fuel completion ', ['bash', 'zsh', 'fish']],
	['fuel --json --cwd "a b" completion ', ['bash', 'zsh', 'fish']],
	['fuel completion bash ', []],
	["fuel add 'a --type' --priority ", ['0', '1', '2', '3', '4']],
	['fuel export --format=', ['fuel', 'beads']],
	['fuel add -- --', []],
	['fuel nonsense ', []],
])('after %j come %j', (line, values) => {
	expect(offered(line)).toEqual(values);
});

test('ids are those that fit the command, in the project that --cwd names, and asking creates nothing', async () => {
	const [repo, elsewhere] = [project({ '.fuel/plans/draft-idea.md': '# Epic: An idea\n' }), project()];
	const [open, done] = [await repo.json('add', 'Open'), await repo.json('add', 'Finished')];
	const epic = await repo.json('epic:add', 'Big');
	await repo.json('done', done.id);
	const ask = async (line) => (await elsewhere.fuel('__complete', '--', `fuel --cwd ${repo.root} ${line}`)).stdout;
	expect(await ask('done ')).toBe(`words\n${open.id}\tOpen\n`);
	expect(await ask('reopen f')).toBe(`words\n${done.id}\tFinished\n`);
	expect(await ask('tasks -e ')).toBe(`words\n${epic.id}\tBig\n`);
	expect(await ask('accept-plan ')).toBe(`words\n${epic.id}\tBig\ndraft-idea.md\tAn idea\n`);
	expect(await ask('accept-plan docs/')).toBe('files\n');
	expect(await elsewhere.fuel('__complete', '--', 'fuel show ')).toMatchObject({
		code: 0,
		stdout: 'words\n',
		stderr: '',
	});
	expect(elsewhere.exists('.fuel')).toBe(false);
});

const shells = {
	bash: ['../home/.bashrc', 'PS1="ready> "; eval "$(fuel completion bash)"', keys.tab.repeat(3)],
	zsh: [
		'../home/.zshrc',
		'PS1="ready> "; autoload -Uz compinit; compinit -u; eval "$(fuel completion zsh)"',
		keys.tab.repeat(2),
	],
	fish: [
		'../home/.config/fish/config.fish',
		'function fish_prompt; echo "ready> "; end; fuel completion fish | source',
		keys.tab.repeat(2),
	],
};

describe.each(Object.keys(shells))('%s', (shell) => {
	test('completes commands, flags, files and ids, and shows a title as text', async ({ skip }) => {
		skip(!onPath(shell), `${shell} is not installed, so its completion was not tested`);
		const [startFile, start, list] = shells[shell];
		const repo = project({ 'my notes.md': '' });
		// An empty folder keeps fish from generating completions in the background.
		repo.write({
			[startFile]: start,
			'../home/.zshenv': 'skip_global_compinit=1',
			'../home/.local/share/fish/generated_completions/.keep': '',
		});
		const title = 'a: $(touch x) `touch y` %F{red} \\n * "q';
		const [first, epic] = [await repo.json('add', title), await repo.json('epic:add', 'Big')];
		await repo.json('add', 'Second');
		const terminal = openTerminal(repo, ['-i'], { program: [onPath(shell)], columns: 160 });
		let prompts = 1;
		// A word typed after the tab shows that the shell inserted the value, and is not merely suggesting it.
		const completes = async (typed, expected) => {
			await terminal.waitFor('ready>', prompts++);
			terminal.press(`${typed}${keys.tab}--help`);
			await terminal.waitFor(`${expected} --help`);
			terminal.press(keys.enter);
		};
		await completes('fuel epic:a', 'fuel epic:add');
		await completes('fuel plan chec', 'fuel plan check');
		await completes('fuel import --acc', 'fuel import --accept');
		await completes('fuel import my', 'fuel import my\\ notes.md');
		await completes('fuel tasks --epic=', `fuel tasks --epic=${epic.id}`);
		await completes(`fuel show ${first.id.slice(0, 7)}`, `fuel show ${first.id}`);
		await terminal.waitFor('ready>', prompts);
		terminal.press(`fuel done ${list}`);
		await terminal.waitFor(title);
		await terminal.waitFor('Second');
		expect([repo.exists('x'), repo.exists('y')]).toEqual([false, false]);
	});
});
