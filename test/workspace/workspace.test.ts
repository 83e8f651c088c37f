// What a job's two workspaces hold.
import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { hasSandbox, inJob, signal } from './support.js';

const isSandboxed = true;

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
	await inJob(repo, {}, async ({ check }) => {
		for (const [command, passed] of Object.entries(commands))
			expect(await check(command)).toMatchObject({ command, passed });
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
	await inJob(repo, {}, async ({ work, output }) => {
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

test('what a check does to the files is gone for the next', async () => {
	await inJob(
		project({ 'dir/file': '1', 'dir/more': '', '.env': '\n', 'other/file': '1', run: '', '.gitattributes': '' }),
		{},
		async ({ check, output }) => {
			for (const change of [
				'echo 2 > dir/file',
				'rm dir/file',
				'chmod +x run',
				'mv dir moved; ln -s moved dir',
				'mv dir moved; ln -s moved dir; echo 2 > moved/file',
				'rm -r dir; echo 2 > dir',
				'rm dir/file; mkdir dir/file; touch dir/file/inner',
				'ln -sf ../run dir/file',
				'echo "* text eol=crlf" > .gitattributes; rm .env',
				'mkdir dir/new',
			]) {
				await check(change);
				expect([
					change,
					await output('git status --short; ls . dir | xargs; cat dir/*; tr -d "\\n" < .env | tr "\\r" R'),
				]).toEqual([change, '.: dir other run dir: file more\n1']);
			}
		},
	);
});

test('files that were checked out ahead are replaced if another commit is wanted', async () => {
	await inJob(project({ file: '1' }), {}, async ({ doing, base, work }) => {
		await work('echo 2 > file');
		const { commit } = await doing.commitWork('Nothing more');
		for (const [ahead, wanted, text] of [
			[commit, base, '1'],
			[commit, commit, '2'],
			['0'.repeat(40), base, '1'],
		]) {
			await doing.run('touch litter', signal);
			doing.preload(ahead, signal);
			await doing.prepare(wanted, signal);
			expect((await doing.run('ls; cat file', signal)).output).toBe(`file\n${text}`);
		}
	});
});

test.skipIf(process.platform !== 'linux')(
	'a file whose name is not UTF-8 is added, changed, cleaned and deleted',
	async () => {
		await inJob(project(), {}, async ({ work, output }) => {
			expect(await work("echo 1 > $'caf\\351 [1].txt'")).toBe('A\t"caf\\351 [1].txt"');
			await work('for file in caf*; do echo 2 > "$file"; done');
			expect([await output("touch $'caf\\352'; cat caf*"), await output('ls caf* | wc -l')]).toEqual(['2', '1']);
			expect(await work('rm caf*')).toBe('');
		});
	},
);

test('setup installs once and builds for each commit, and what it makes is committed only if the task writes it', async () => {
	const repo = project({ source: '1', gone: '', '.gitignore': 'dist\n' });
	const setup = [
		'echo >> ~/installs; mkdir node_modules; touch package-lock.json',
		'mkdir dist tmp; cp source* gon? dist 2> /dev/null; touch made other',
	];
	const installs = () => readFileSync(join(repo.home, 'installs'), 'utf8').length;
	await inJob(repo, { workspace: { setup } }, async ({ work, output }) => {
		expect(await output('ls dist | xargs')).toBe('gone source');
		expect(await work('sleep 0.02; echo 2 > source; rm gone; echo mine > tmp/made; touch dist/junk')).toBe(
			'D\tgone\nM\tsource\nA\ttmp/made',
		);
	});
	await inJob(repo, { workspace: { setup } }, async ({ work, output, checking }) => {
		await work('echo 2 > source; rm gone');
		expect([await output('tail dist/*; echo 3 > source'), installs()]).toEqual(['2', 2]);
		await checking.rebuild(signal);
		expect([(await checking.run('cat dist/*', signal)).output, await output('cat dist/*')]).toEqual(['3', '2']);
		expect(await work('sleep 0.02; touch package-lock.json')).toContain('A\tpackage-lock.json');
	});
});

test.each([
	['adds to the copy', 'touch node_modules/generated', 'generated mine'],
	['that installs replaces it', 'mkdir node_modules; touch node_modules/new # npm ci', 'new'],
])('a setup %s', async (_, setup, listed) => {
	const repo = project();
	repo.write({ 'node_modules/mine': '' });
	await inJob(repo, { workspace: { setup } }, async ({ output }) =>
		expect(await output('ls node_modules | xargs')).toBe(listed),
	);
	expect(readdirSync(repo.path('node_modules'))).toEqual(['mine']);
});

test("the checks get the user's dependencies, whatever the do step does to its own, until the user installs", async () => {
	const repo = project({
		'.gitignore': 'node_modules\n',
		'lib/index.js': 'ours',
		'package.json': '{"version":"1.0.0"}',
	});
	repo.write({ 'node_modules/dep/index.js': '1', '../beside/file': 'beside' });
	symlinkSync(repo.path('lib'), repo.path('node_modules/absolute'));
	symlinkSync('../../beside', repo.path('node_modules/outside'));
	const all = 'cat node_modules/{absolute/index.js,outside/file,dep/index.js}; ls lib';

	await inJob(
		repo,
		{},
		async ({ work, output }) => {
			await work(
				`echo task > lib/index.js; echo 9 > node_modules/dep/index.js; mkdir lib/node_modules; echo '{"version":"1.0.0","scripts":{}}' > package.json`,
			);
			expect(await output(all)).toBe('task\nbeside1index.js');
		},
		{ isSandboxed },
	);
	await inJob(repo, {}, async ({ said, check }) => {
		await check('mkdir node_modules/.cache');
		await check('mkdir node_modules/extra');
		expect(said).toEqual([]);
		expect((await check('test -e node_modules/extra')).passed).toBe(false);
	});
	repo.write({ 'node_modules/dep/index.js': '2', 'node_modules/.package-lock.json': '2' });
	await inJob(repo, {}, async ({ output }) => expect(await output('cat node_modules/dep/index.js')).toBe('2'));
});

test('variables that name the checkout name the workspace, and keep their form', async () => {
	const repo = project({ 'lib/index.js': '', 'mise.toml': '' });
	const variables = (root) => ({
		NODE_PATH: `${root}/lib/:/opt//x`,
		DATABASE_URL: `sqlite:///${root}/dev.db?mode=rwc`,
		NODE_OPTIONS: `--require=${root}/lib/index.js`,
		KEY_FILE: repo.path('.git/config'),
	});
	Object.assign(repo.env, variables(repo.root));
	await inJob(repo, {}, async ({ doing, base }) => {
		await doing.prepare(base, signal);
		expect(doing.env).toMatchObject({ ...variables(doing.root), MISE_TRUSTED_CONFIG_PATHS: doing.root });
	});
});

test('a linked file is a private copy, and so is a folder that leads back into the checkout', async () => {
	const repo = project({ 'src/code': 'user', 'tracked/old': '' });
	repo.write({
		'.env': 'mine',
		'data/rows': 'rows',
		'tools/run': `cat ${repo.path('src/code')}`,
		'aliases/readme': '',
	});
	symlinkSync('../src', repo.path('aliases/src'));
	const before = repo.tree(/^\.git(\/|$)/);
	await inJob(
		repo,
		{ workspace: { link: ['.env', 'data', 'tools', 'aliases', 'tracked'] } },
		async ({ checking, work, output }) => {
			expect(await work('echo task > src/code; touch tracked/new; echo > .env')).toBe('M\tsrc/code\nA\ttracked/new');
			expect(await output('echo > .env; sh tools/run; cat aliases/src/code data/rows')).toBe('task\ntask\nrows');
			expect(await output('cat .env')).toBe('mine');
			expect(lstatSync(join(checking.root, 'data')).isSymbolicLink()).toBe(true);
			if (hasSandbox) expect(await output('touch data/new')).toContain('Read-only');
		},
		{ isSandboxed },
	);
	expect(repo.tree(/^\.git(\/|$)/)).toEqual(before);
});

test('each job has a number and workspaces of its own, a damaged one is made again, and those of a project that moved go', async () => {
	const repo = project();
	const pools = () => readdirSync(join(repo.home, '.cache/fuel/workspaces')).map((name) => name.split('-')[0]);
	const place = ({ output }) => output('echo $FUEL_JOB; cat README.md');
	const [first, second, tree] = await inJob(repo, {}, async (scene) => [
		await place(scene),
		await inJob(repo, {}, place),
		scene.checking.root,
	]);
	writeFileSync(join(tree, '../../check-records/git/index'), 'damaged');

	expect([first, second, await inJob(repo, {}, place)]).toEqual(['1\n# Example', '2\n# Example', '1\n# Example']);
	expect(existsSync(join(tree, '../../do'))).toBe(false);

	renameSync(repo.root, join(repo.top, 'moved'));
	await inJob(repo, {}, place, { root: join(repo.top, 'moved') });
	expect(pools()).toEqual(['moved']);
});

test("a build folder behind a committed link is the user's, and is not replaced", async () => {
	const repo = project();
	repo.write({ '../disk/build/CMakeCache.txt': '', '../disk/build/program': '\0' });
	symlinkSync(repo.path('../disk'), repo.path('disk'));
	repo.commit('Link');

	await inJob(repo, { workspace: { link: ['disk/build'] } }, ({ check }) => check('true'));

	expect(readdirSync(repo.path('../disk/build'))).toEqual(['CMakeCache.txt', 'program']);
});
