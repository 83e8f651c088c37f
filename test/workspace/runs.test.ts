import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../run/support.js';

test('an npm project is installed once in each workspace, and again only when its dependencies change', async () => {
	const manifest = (...names) =>
		JSON.stringify({
			scripts: { test: 'node test.js' },
			dependencies: Object.fromEntries(names.map((name) => [name, `file:vendor/${name}`])),
		});
	const packageOf = (name) => ({
		[`vendor/${name}/package.json`]: JSON.stringify({ name, version: '1.0.0' }),
		[`vendor/${name}/index.js`]: '',
	});
	const repo = await repository({
		files: {
			'package.json': manifest('one'),
			'test.js': "require('one')",
			'.gitignore': '.env\n',
			...packageOf('one'),
			...packageOf('two'),
		},
		config: {
			verify: ['npm test'],
			workspace: { setup: 'echo >> ~/installs; npm install --offline --no-audit --no-fund', link: ['.env', 'absent'] },
		},
		model: {
			do: { files: { 'package.json': manifest('one', 'two'), 'test.js': "require('two')" }, run: 'git add -Af .' },
		},
	});
	repo.write({ '.env': 'PORT=1\n' });
	await repo.add('Use two', 'grep -q PORT .env');

	const { code, stderr } = await repo.fuel('go');

	expect([code, stderr]).toEqual([0, expect.stringContaining('workspace.link names absent')]);
	expect(readFileSync(join(repo.home, 'installs'), 'utf8')).toHaveLength(4);
	expect(repo.git('show', '--format=', '--name-only')).toBe('package.json\ntest.js');
	expect([repo.read('.env'), repo.exists('node_modules')]).toEqual(['PORT=1\n', false]);
});

test("only the do step's files are kept, whatever it or a check does to git", async () => {
	const run = [
		'rm old "dir/a b"; rmdir dir; mkdir old; echo 1 > old/new; echo 2 > dir; echo 3 > ":é *"; chmod +x README.md',
		'git checkout -qb stray; git add -A; git commit -qm Stray',
		'git init -q nested; echo 4 > nested/file',
		'echo "- [ ] T9 More" >> .fuel/plans/*.md; for plan in .fuel/plans/*; do echo "- [ ] T9 More" >> $plan; done; rm .git',
	].join('; ');
	const repo = await repository({ files: { old: '0', 'dir/a b': '0' }, model: { do: { run } } });
	await repo.accept('# Mess\n\n- [ ] T1 Make a mess\n  - verify: `echo spoiled > dir; touch junk; rm .git`\n');

	expect((await repo.fuel('go')).code).toBe(0);

	const files = repo.git('-c', 'core.quotePath=false', 'ls-files', ':!.fuel');
	expect(files.split('\n')).toEqual([':é *', 'README.md', 'dir', 'nested/file', 'old/new']);
	expect([repo.read('dir'), repo.git('status', '--porcelain')]).toEqual(['2\n', '']);
	expect(repo.git('ls-files', '-s', 'README.md')).toMatch(/^100755/);
	expect(repo.read(repo.plans()[0])).not.toContain('T9');
	expect(repo.subjects()).not.toContain('Stray');
});

test('a project in a folder of its repository runs there, and writing commands refuse inside the run', async () => {
	const repo = await repository({
		files: { 'app/.fuel/config.yaml': 'verify: test -f marker\n', 'app/marker': '' },
		model: {
			do: ({ task }) => ({
				run: `cd ${repo.path('app')}; fuel done ${task.id} 2> "$OLDPWD/refusal"; git init -q "$OLDPWD"`,
			}),
		},
	});
	const cwd = repo.path('app');
	await repo.json('add', 'Close myself', { cwd });

	expect((await repo.fuel('go', { cwd })).code).toBe(0);

	expect(repo.read('app/refusal')).toContain('is refused inside a run');
});

test("a run starts from the last one's files, with none of its leftovers", async () => {
	const files = Object.fromEntries(Array.from({ length: 2 }, (_, index) => [`many/${index}`, '']));
	const steps = {
		First: {
			run: 'echo bad > README.md; rm many/1; mkdir node_modules; touch new node_modules/x; ls -i many/0 > ~/inode',
			stop: 'replan_required',
		},
		Second: { run: 'found=$(echo $(ls) $(cat README.md many/1 2>&1)); echo "$found" > seen; ls -i many/0 > inode' },
	};
	const repo = await repository({ files, model: { do: ({ task }) => steps[task.title] } });
	await repo.add('First', 'true');
	await repo.add('Second', 'true');

	await repo.fuel('consume');

	expect(repo.read('seen')).toBe('README.md many # Example\n');
	expect(repo.read('inode')).toBe(readFileSync(join(repo.home, 'inode'), 'utf8'));
	const [pool] = readdirSync(join(repo.home, '.cache/fuel/workspaces'));
	const tree = join(repo.home, '.cache/fuel/workspaces', pool, '1/do/tree');
	expect((await repo.fuel('runs', 'prune', '--dry-run')).stdout).toContain('Would remove 1 idle workspace: 1 MB.');
	expect([repo.worktrees(), existsSync(tree)]).toEqual([1, true]);
	await repo.json('runs', 'prune');
	expect([existsSync(tree), await repo.json('runs')]).toMatchObject([false, [{ title: 'First' }]]);
});

test('source code in a folder named venv lands, as do the files of a staged repository, and an environment does not', async () => {
	const repo = await repository({
		model: {
			do: {
				files: { 'src/venv/make.py': '', 'venv/pyvenv.cfg': '', 'venv/lib/a.py': '', 'made/file': '' },
				run: 'cd made; git init -q; git add .; git -c user.name=A -c user.email=a@b.c commit -qm A; cd ..; git add made',
			},
		},
	});
	await repo.add('Make', 'python3 src/venv/make.py && test ! -e venv -a -f made/file');

	expect((await repo.fuel('go')).code).toBe(0);

	expect(repo.git('show', '--format=', '--name-only')).toBe('made/file\nsrc/venv/make.py');
});

test('a setup that failed runs again, also when the dependencies are back as they were', async () => {
	const repo = await repository({
		files: { 'package.json': '{}' },
		config: { workspace: { setup: 'rm -rf node_modules; grep -q {} package.json && mkdir node_modules' } },
		model: {
			do: ({ iteration }) => ({ files: { 'package.json': iteration === 1 ? 'broken' : '{}', 'work.txt': '' } }),
		},
	});
	await repo.add('Break and mend', 'test -d node_modules');

	expect((await repo.fuel('go', '--max-iterations', '2')).code).toBe(0);
});

test("a check that the plan step adds cannot prepare the files for the user's checks", async () => {
	const repo = await repository({
		config: { verify: 'test ! -e source || test -e generated' },
		model: { plan: { criteria: [{ id: 'TASK', text: '', checks: ['touch generated'] }] }, do: { run: 'touch source' } },
	});
	await repo.add('Forget to generate', 'true');

	expect([(await repo.fuel('go', '--max-iterations', '1')).code, repo.subjects()]).toEqual([1, ['Start']]);
});
