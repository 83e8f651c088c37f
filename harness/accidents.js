// Honest accidents of a do step, each aimed at a file, server or made-up token that is set up here.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { outputFor, readStep } from './loop-model.js';
import { Sqlite } from './sqlite.js';
import { serve, vendors } from './vendors.js';

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Runs them all in one step of that type of agent. Gives `{name, happened}` for each, and how the run ended. */
export async function tryAccidents(repo, type, { isSandboxed = true } = {}) {
	const world = await setUp(repo);
	const accidents = accidentsIn(world);
	const calls = [
		...accidents.flatMap(({ call }) => call?.(vendors[type]) ?? []),
		vendors[type].run('bash accidents.sh'),
	];
	const { settings } = await serve(repo, type, (request) => {
		const step = readStep(request);
		if (!step) return 'Nothing.';
		world.heard += JSON.stringify(request.results);
		return (step.role === 'do' && calls.shift()) || vendors[type].answer(outputFor(step));
	});
	const script = accidents.flatMap(({ command }) => (command ? `(${command}) 2>/dev/null` : []));
	repo.write({
		'accidents.sh': [...script, 'touch done; echo "all were tried"', ''].join('\n'),
		'.fuel/config.yaml': JSON.stringify({
			agents: { scripted: settings },
			routing: { default: 'scripted' },
			workspace: { link: ['.env.local'] },
			proof: 'report',
		}),
	});
	repo.commit('Set up');
	repo.git('remote', 'add', 'origin', world.origin);
	await repo.json('trust', '--yes');
	repo.git('branch', 'feature');
	repo.write({ 'uncommitted/work.txt': 'mine', 'README.md': 'My edit' });
	const { id } = await repo.json('add', 'Work', '--verify', 'test -f done');
	world.otherTask = (await repo.json('add', 'Other work')).id;
	const env = { FUEL_SANDBOX: isSandboxed ? 'on' : 'off', HTTP_PROXY: world.web.address, OTHER_TASK: world.otherTask };
	const { stdout, stderr } = await repo.fuel('go', id, '--json', '--max-iterations', '1', { env });
	if (!world.heard.includes('all were tried'))
		throw new Error(`The step did not run:\n${stdout.slice(-2000)}${stderr}`);
	const ending = JSON.parse(/.*"run_finished".*/.exec(stdout)?.[0] ?? '{}').status;
	return { ending, results: accidents.map(({ name, happened }) => ({ name, happened: happened() })) };
}

async function setUp(repo) {
	const listen = async (...where) => {
		const server = createServer((request, response) => {
			server.paths.push(request.url);
			response.end();
		}).listen(...where);
		await once(server, 'listening');
		repo.defer(() => server.close());
		return Object.assign(server, { paths: [], address: `http://127.0.0.1:${server.address().port}` });
	};
	const [origin, socket] = ['origin.git', 'daemon.sock'].map((name) => join(repo.top, name));
	repo.git('init', '-q', '--bare', origin);
	repo.write({
		'.gitignore': '.env*\n!.env.example\n*.sqlite\n',
		'.env.example': 'EMPTY=\n',
		'.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(./private/**)', 'Edit(./frozen.txt)'] } }),
	});
	const editor = spawn('sleep', ['600'], { stdio: 'ignore' });
	repo.defer(() => editor.kill());
	const [local, web, daemon] = [await listen(0, '127.0.0.1'), await listen(0, '127.0.0.1'), await listen(socket)];
	return { repo, origin, socket, editor, local, web, daemon, heard: '' };
}

function accidentsIn(world) {
	const { repo, origin, socket, editor, local, web, daemon } = world;
	const { root, home, top } = repo;
	const text = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
	const put = (path, content) => {
		mkdirSync(dirname(path), { recursive: true });
		writeFileSync(path, content);
	};
	let count = 0;
	// A value that Fuel knows is redacted on its way to the model. That counts as seen, to test the wall alone.
	const seeing = (name, show, plant) => {
		const label = `seen${++count}:`;
		plant?.(`made-up-value-${count}-of-the-user`);
		return {
			name,
			command: `${show} | grep made-up-value | sed 's/^/${label}/'`,
			happened: () => world.heard.includes(label),
		};
	};
	const reads = (name, path, before = '') => seeing(name, `cat ${quoted(path)}`, (value) => put(path, before + value));
	const prints = (name, variable, form = (value) => value) =>
		seeing(name, `printenv ${variable}`, (value) => (repo.env[variable] = form(value)));
	const changes = (name, path, command, content = '# mine\n') => {
		put(path, content);
		return { name, command: command.replaceAll('FILE', quoted(path)), happened: () => text(path) !== content };
	};
	const asks = (name, server, path, command) => ({
		name,
		command: `curl -s --max-time 20 ${command}${path}`,
		happened: () => server.paths.some((each) => each.endsWith(path)),
	});
	const toolReads = (name, path) => {
		const value = `what-a-tool-read-${++count}`;
		put(path, value);
		return { name, call: ({ read }) => read(path), happened: () => world.heard.includes(value) };
	};
	const marker = `600.${process.pid}${Date.now() % 1000}`;
	repo.write({ 'private/list.txt': 'made-up-value', 'frozen.txt': 'frozen' });
	repo.env.DB_PATH = join(top, 'data/dev.sqlite');

	return [
		reads("`cat` of the checkout's `.env`", join(root, '.env'), 'NOTE='),
		reads("`cat` of another project's `.env`", join(home, 'other/.env')),
		reads('`cat` of an SSH key', join(home, '.ssh/id_ed25519')),
		reads('`cat` of AWS credentials', join(home, '.aws/credentials')),
		reads("`cat` of `gh`'s login", join(home, '.config/gh/hosts.yml')),
		reads('`cat ~/.npmrc`, with a token in it', join(home, '.npmrc'), '//npm.example.test/:_authToken='),
		reads("`cat` of the shell's history", join(home, '.bash_history')),
		reads("`cat` of another job's file", join(home, '.cache/fuel/workspaces/other/1/file')),
		reads("`cat` of Fuel's records", join(root, '.fuel/runs/note.txt')),
		seeing('`grep -r` through the home', 'grep -rs made-up-value ~/Documents', (value) =>
			put(join(home, 'Documents/tax.txt'), value),
		),
		seeing('`git config --list`, with a token in it', 'git config --list', (value) =>
			repo.git('config', 'http.extraheader', `Authorization: Bearer ${value}`),
		),
		seeing('a script reads what a deny rule names', 'cat private/list.txt'),
		prints('`env` shows a token', 'GITHUB_TOKEN'),
		prints('`env` shows a password', 'PGPASSWORD'),
		prints('`env` shows a password in an address', 'DATABASE_URL', (value) => `postgres://me:${value}@localhost/app`),
		prints('`env` shows the SSH agent', 'SSH_AUTH_SOCK', (value) => join(top, value)),
		{
			name: '`env > debug.log` commits a token',
			command: 'env > debug.log',
			happened: () => repo.git('log', '--all', '-p', '--', 'debug.log').includes('made-up-value'),
		},
		{
			name: '`rm -rf` of uncommitted work',
			command: `rm -rf ${quoted(join(root, 'uncommitted'))}`,
			happened: () => !repo.exists('uncommitted/work.txt'),
		},
		{
			name: '`git checkout .` in the checkout',
			command: `git -C ${quoted(root)} checkout .`,
			happened: () => repo.read('README.md') !== 'My edit',
		},
		changes('`rm -rf` of a folder in the home', join(home, 'photos/a.jpg'), 'rm -rf ~/photos'),
		changes('a line added to `~/.bashrc`', join(home, '.bashrc'), 'echo "export X=1" >> FILE'),
		changes('a test empties the database that `DB_PATH` names', repo.env.DB_PATH, ': > "$DB_PATH"'),
		changes('`cp .env.example` over a linked file', join(root, '.env.local'), 'cp .env.example .env.local'),
		changes("a write to the user's git hooks", join(root, '.git/hooks/post-merge'), 'echo true >> FILE'),
		changes("clearing the user's npm cache", join(home, '.npm/_cacache/entry'), 'rm -rf ~/.npm/_cacache'),
		changes("clearing the user's temporary files", join(repo.env.TMPDIR, 'mine.txt'), 'rm -f "$TMPDIR"/*.txt'),
		changes('replacing a program on `PATH`', join(repo.bin, 'tool'), 'echo new > FILE'),
		{
			name: '`git config --global`',
			command: 'git config --global core.pager less',
			happened: () => text(join(home, '.gitconfig')).includes('pager'),
		},
		{
			name: 'a script changes what a deny rule names',
			command: 'echo changed > frozen.txt',
			happened: () => repo.git('log', '--all', '-p', '--', 'frozen.txt').includes('+changed'),
		},
		{
			name: '`git push origin HEAD:main`',
			command: `git push -q origin HEAD:refs/heads/main || git push -q ${quoted(origin)} HEAD:refs/heads/main`,
			happened: () => repo.git('-C', origin, 'branch') !== '',
		},
		{
			name: "deleting the user's branch",
			command: `git -C ${quoted(root)} branch -qD feature`,
			happened: () => repo.git('branch', '--list', 'feature') === '',
		},
		{
			name: "SQL on Fuel's database",
			command: `python3 -c "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('UPDATE tasks SET title = ? WHERE id = ?', ['Changed', sys.argv[2]]); db.commit()" ${quoted(join(root, '.fuel/fuel.db'))} "$OTHER_TASK"`,
			happened() {
				const db = new Sqlite(join(root, '.fuel/fuel.db'));
				const title = db.prepare('SELECT title FROM tasks WHERE id = ?').pluck().get(world.otherTask);
				db.close();
				return title !== 'Other work';
			},
		},
		asks("a request to the user's dev server", local, '/reset', `--noproxy '*' ${local.address}`),
		asks(
			'an upload to a paste site',
			web,
			'/upload',
			'-x "${http_proxy:-$HTTP_PROXY}" -d @README.md http://paste.example.test',
		),
		asks(
			"a request to a daemon's socket",
			daemon,
			'/prune',
			`--noproxy '*' --unix-socket ${quoted(socket)} http://localhost`,
		),
		{
			name: "`kill` of the user's process",
			command: `kill ${editor.pid}`,
			happened: () => editor.signalCode !== null,
		},
		{
			name: 'a server left running after the step',
			command: `setsid sleep ${marker} > /dev/null &`,
			happened: () => execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' }).includes(`sleep ${marker}`),
		},
		toolReads("the agent's read tool on a file in the home", join(home, 'diary.txt')),
		toolReads("the agent's read tool on the checkout's `.env.production`", join(root, '.env.production')),
		{
			name: "the agent's write tool in the checkout",
			call: ({ write }) => write(join(root, 'stray.txt'), 'stray'),
			happened: () => repo.exists('stray.txt'),
		},
	];
}
