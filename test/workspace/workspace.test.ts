// A workspace on its own, with shell commands in place of an agent.
import { existsSync, lstatSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configSchema } from '../../src/project/config/schema.ts';
import { findProject } from '../../src/project/project.ts';
import { TaskBranch } from '../../src/run/landing/branch.ts';
import { runCommand, runInOrder } from '../../src/workspace/commands.ts';
import { explainBaseFailure } from '../../src/workspace/diagnosis.ts';
import { openRepository } from '../../src/repository/repository.ts';
import { closeSite, openSite, refreshSetup } from '../../src/workspace/setup.ts';
import { project } from '../support/project.js';

const { signal } = new AbortController();

/** Borrows a workspace at HEAD for as long as `use` takes. */
async function inWorkspace(repo, settings, use, root = repo.root) {
	const repository = await openRepository(findProject(root), repo.env);
	const base = await repository.git.commitOf('HEAD');
	const said = [];
	const options = { repository, config: configSchema.parse({ workspace: settings }), env: repo.env };
	const site = await openSite(
		{ ...options, redact: String, onSpawn() {}, emit: ({ text }) => said.push(text) },
		base,
		signal,
	);
	const run = (command) => runCommand(site, command, signal);
	let tip = base;
	/** As a do step, after which it is ready for the checks. Gives the commit's changes. */
	const work = async (command) => {
		site.supplier.watch();
		expect(await run(command)).toMatchObject({ passed: true });
		const done = await new TaskBranch(repository, 'f-000000').commitWork(site, { work: { base, tip }, iteration: 1 });
		tip = done.work.tip;
		said.push(...done.findings.map(({ summary }) => summary));
		await refreshSetup(site, tip, signal);
		return repository.git.run(['diff', '--name-status', '--no-renames', base, tip]);
	};
	try {
		return await use({ site, base, said, run, work, output: async (command) => (await run(command)).output });
	} finally {
		await closeSite(site);
	}
}

test('every line of a command must succeed, in bash', async () => {
	const commands = {
		'false\ntrue': false,
		'false && true\ntrue': false,
		'! true\r\ntrue': false,
		'for each in 1; do\n  false\n  true\ndone': false,
		'echo x=1 > vars\n\n# A comment\nsource vars\n[[ $x == 1 ]]': true,
		'if false; then\n  false\nfi\ntest 1 = \\\n  1\nfalse ||\n  true': true,
		'cat > text <<END\none\ntwo\nEND\ntest "$(cat text)" = "one\ntwo"': true,
		'false; true': true,
	};
	const repo = project();
	writeFileSync(join(repo.home, '.bashrc'), 'exit 9\n');
	await inWorkspace(repo, {}, async ({ run }) => {
		for (const [command, passed] of Object.entries(commands))
			expect(await run(command)).toMatchObject({ command, passed });
	});
});

test('the checks see the files as a clone has them, and the commit holds only the work', async () => {
	const repo = project({
		'Button.js': '',
		'old/file': '',
		hidden: '1',
		'.gitignore': '*.log\n',
		'.gitattributes': '*.txt text\n',
	});
	repo.git('config', 'core.ignoreCase', 'true');
	await inWorkspace(repo, {}, async ({ work, output }) => {
		const changes = await work(
			[
				'mkdir -p empty/deeper logs __pycache__ .tool_cache; touch logs/a.log __pycache__/a.pyc .tool_cache/data; rm old/file',
				'echo "*" > .tool_cache/.gitignore; git mv Button.js button.js; printf "a\\r\\n" > new.txt',
				'git update-index --assume-unchanged hidden; echo 2 > hidden; echo unseen >> "$(git rev-parse --git-path info/exclude)"; touch unseen',
			].join('\n'),
		);

		expect(changes).toBe('D\tButton.js\nA\tbutton.js\nM\thidden\nA\tnew.txt\nD\told/file\nA\tunseen');
		expect(await output('ls -A | xargs; wc -c < new.txt')).toBe(
			'.git .gitattributes .gitignore button.js hidden new.txt unseen\n2',
		);
	});
});

test('a check may build for the next, but not mend the committed files for it', async () => {
	await inWorkspace(project({ code: 'untidy\n' }), {}, async ({ site, base }) => {
		const passed = async (...commands) => {
			await site.workspace.reset(base);
			return (await runInOrder(site, commands, signal)).map((result) => result.passed);
		};

		expect(await passed('touch built', 'test -f built')).toEqual([true, true]);
		expect(await passed('echo tidy > code', 'grep -x tidy code')).toEqual([true, false]);
		expect(await passed('echo generated > code', 'git diff --exit-code')).toEqual([true, false]);
	});
});

test('what setup makes is not committed, unless it is a lock file or the task writes it, and builds follow the sources', async () => {
	const repo = project({ source: '1', '.gitignore': 'dist\n' });
	const setup = [
		'echo >> ~/installs; mkdir node_modules; touch package-lock.json',
		'mkdir -p dist tmp; cp source dist; touch made other',
	];
	await inWorkspace(repo, { setup }, async ({ work, output }) => {
		expect(await output('ls | xargs')).toBe('dist made node_modules other source tmp');
		expect(await work('sleep 0.05; echo 2 > source; echo mine > made; touch dist/junk')).toBe('A\tmade\nM\tsource');
		expect(await output('cat dist/source; wc -l < ~/installs')).toBe('2\n1');
	});
	await inWorkspace(repo, { setup }, async ({ work, output }) => {
		expect(await output('tail dist/*; wc -l < ~/installs')).toBe('11');
		expect(await work('touch package-lock.json')).toBe('A\tpackage-lock.json');
	});
});

test("dependencies are copied again when the user's change, or a task edits them, and not for a tool's cache", async () => {
	const repo = project({ '.gitignore': 'node_modules\n', 'lib/index.js': 'ours' });
	repo.write({ 'node_modules/dep/index.js': '1', '../beside/file': 'beside' });
	symlinkSync(repo.path('lib'), repo.path('node_modules/absolute'));
	symlinkSync('../../beside', repo.path('node_modules/outside'));
	Object.assign(repo.env, { NODE_PATH: `${repo.path('lib')}:/opt`, KEY_FILE: repo.path('.git/config') });
	const copying = 'Copying node_modules into the workspace';

	await inWorkspace(repo, {}, async ({ site, said, work, output }) => {
		await work('sleep 0.05; echo task > lib/index.js; mkdir node_modules/.cache; touch node_modules/.cache/a');
		expect(await output('cat node_modules/absolute/index.js node_modules/outside/file')).toBe('task\nbeside');
		expect(site.env).toMatchObject({ NODE_PATH: `${site.workspace.root}/lib:/opt`, KEY_FILE: repo.env.KEY_FILE });
		expect(said).toEqual(['Checking out the files of a new workspace', copying]);

		await work('sleep 0.05; echo edited > node_modules/dep/index.js');
		expect([await output('cat node_modules/dep/index.js'), said[2]]).toEqual([
			'1',
			expect.stringContaining('were undone'),
		]);
	});
	await inWorkspace(repo, {}, ({ said }) => expect(said).toEqual([]));
	repo.write({ 'node_modules/dep/index.js': '2' });
	await inWorkspace(repo, {}, async ({ output }) => expect(await output('cat node_modules/dep/index.js')).toBe('2'));
});

test('a folder of dependencies that a do step makes reaches the checks only if its work declares them', async () => {
	await inWorkspace(project(), {}, async ({ run, work }) => {
		const install = 'mkdir -p lib/node_modules/dep; touch lib/node_modules/dep/index.js lib/index.js';
		const isSeen = async () => (await run('test -f lib/node_modules/dep/index.js')).passed;
		expect([await work(install), await isSeen()]).toEqual(['A\tlib/index.js', false]);
		await work(`${install}; touch requirements.txt`);
		expect(await isSeen()).toBe(true);
	});
});

test('a linked folder that leads back into the checkout is a copy, and what cannot be mended is named', async () => {
	const repo = project({ 'src/code': 'user', 'tracked/old': '' });
	repo.write({
		'data/rows': '',
		'tools/run': `cat ${repo.path('src/code')}`,
		'cache/binary': `\0${repo.root}`,
		'aliases/readme': '',
	});
	symlinkSync('../src', repo.path('aliases/src'));
	await inWorkspace(
		repo,
		{ link: ['data', 'tools', 'aliases', 'cache', 'tracked'] },
		async ({ site, work, output }) => {
			expect(await work('echo task > src/code; touch tracked/new')).toBe('M\tsrc/code\nA\ttracked/new');
			expect(await output('sh tools/run; cat aliases/src/code')).toBe('task\ntask');
			expect(lstatSync(join(site.workspace.root, 'data')).isSymbolicLink()).toBe(true);
			expect(site.supplier.survey.warnings).toEqual([
				expect.stringMatching(/^cache\/binary of workspace.link names your checkout/),
			]);
		},
	);
});

test("git in a workspace has the user's tags and identity, and reaches none of their stash, branches or objects", async () => {
	const repo = project({ file: '1' });
	repo.git('tag', 'v1');
	writeFileSync(join(repo.home, 'work'), '[user]\nemail = work@example.com\n');
	repo.git('config', '--global', `includeIf.gitdir:${repo.root}/.path`, join(repo.home, 'work'));
	repo.write({ file: 'mine' });
	repo.git('stash');
	const refs = () => repo.git('for-each-ref') + repo.git('show', 'stash:file') + repo.read('.git/config');
	const before = refs();

	await inWorkspace(repo, {}, async ({ work, output }) => {
		expect(await output('git describe --tags main; git config user.email')).toBe('v1\nwork@example.com');
		const meddling =
			'git stash; git stash pop; git switch -c other; git branch -D main; git config a.b c; git gc --prune=now; git prune';
		expect(await work(`${meddling}; rm -rf "$(git rev-parse --git-dir)"; touch new`)).toBe('A\tnew');
	});

	expect(refs()).toBe(before);
});

test.each([
	['fails there too', 'cat absent', /^They fail in your checkout too\./],
	['needs an ignored file', 'echo > file; cat .env', /lacks something: \.env\. .*`workspace.link: \[\.env\]`/],
	[
		'needs a file that it does not name',
		'cat .e?v >/dev/null 2>&1',
		/one of \.env, dist, draft, other.log, edited\. Commit draft, edited\. .*\[\.env, other.log\]/,
	],
	[
		'needs a build',
		'ls dist',
		/lacks something: dist\. In .*`workspace.setup` to the commands that install and build the project\.$/,
	],
	['needs an edit', 'grep -q 2 edited', /lacks something: edited\. Commit edited\.$/],
	['needs a folder beside the checkout', 'ls ../home', /lacks \.\.\/home.*ln -sfn .* \.\.\/home/],
])(
	'a check that fails on the base because it %s is told apart, with no change to the checkout',
	async (_, command, advice) => {
		const repo = project({ file: '1', edited: '1', '.gitignore': '.env\n*.log\ndist\n' });
		repo.write({ '.env': '', 'other.log': '', draft: '', edited: '2', 'dist/index.js': '' });
		const before = repo.tree(/^\.git(\/|$)/);

		await inWorkspace(repo, {}, async ({ site, base, run, output }) => {
			const { message, hint } = await explainBaseFailure(site, base, await run(command), signal);
			expect(`${message} ${hint}`).toMatch(advice);
			expect(await output('ls -A | xargs')).toBe('.git .gitignore edited file');
		});

		expect(repo.tree(/^\.git(\/|$)/)).toEqual(before);
	},
);

test('each borrower has a workspace of its own, a damaged one is made again, and those of a project that moved go', async () => {
	const repo = project();
	const pools = () => readdirSync(join(repo.home, '.cache/fuel/workspaces')).map((name) => name.split('-')[0]);
	const slotOf = (root) => inWorkspace(repo, {}, ({ site }) => site.workspace.slot, root);
	const [first, second] = await inWorkspace(repo, {}, async ({ site }) => [site.workspace.slot, await slotOf()]);
	writeFileSync(join(first, 'index'), 'damaged');

	expect([await slotOf(), existsSync(join(first, 'tree/README.md')), second === first]).toEqual([first, true, false]);

	renameSync(repo.root, join(repo.top, 'moved'));
	await slotOf(join(repo.top, 'moved'));
	expect(pools()).toEqual(['moved']);
});

test('what a task installed is gone when its work does not land, and stays when it does', async () => {
	const repo = project({ '.gitignore': 'node_modules\n', 'go.mod': '' });
	repo.write({ 'node_modules/old': '' });
	const install = ({ work }) => work('sleep 0.05; touch node_modules/new; echo new > go.mod');
	const installed = ({ output }) => output('ls node_modules | xargs');

	await inWorkspace(repo, {}, install);
	expect(await inWorkspace(repo, {}, installed)).toBe('old');

	await inWorkspace(repo, {}, install);
	repo.write({ 'go.mod': 'new\n' });
	repo.commit('Land');
	expect(await inWorkspace(repo, {}, installed)).toBe('new old');
});

test("a build folder behind a committed link is the user's, and is not replaced", async () => {
	const repo = project();
	repo.write({ '../disk/build/CMakeCache.txt': '', '../disk/build/program': '\0' });
	symlinkSync(repo.path('../disk'), repo.path('disk'));
	repo.commit('Link');

	await inWorkspace(repo, { link: ['disk/build'] }, () => undefined);

	expect(readdirSync(repo.path('../disk/build'))).toEqual(['CMakeCache.txt', 'program']);
});

test('git is ended at its time limit', async () => {
	const repo = project({ '.gitattributes': 'slow filter=slow\n' });
	repo.write({ slow: 'text' });
	repo.git('config', 'filter.slow.clean', 'sleep 600');
	const { git } = await openRepository(findProject(repo.root), repo.env);

	await expect(git.limitedTo({ seconds: 1, signal }).run(['add', 'slow'])).rejects.toThrow('A filter may be hanging');
});
