import { readFileSync } from 'node:fs';
import { expect, inject, test } from 'vitest';
import { startReview } from '../review/reviewing.js';
import { repository } from '../run/support.js';

test('`fuel open` has the work in review with its setup, and keeps all that the user leaves', async () => {
	const config = { workspace: { setup: ['cp a.txt built || true'], link: ['.env'] } };
	const files = { '.gitignore': '.env\nbuilt\n', '.env': 'PORT=1\n' };
	const repo = await repository({ config, files, model: { do: { files: { 'a.txt': 'a\n' } } } });
	const id = await repo.add('Add a', 'test -s a.txt');
	await repo.fuel('go', '--review');
	const commit = (name) => `echo ${name} > ${name}.txt && git add ${name}.txt && git commit -qm ${name}`;

	const seen = await repo.fuel('open', id, '--', 'sh', '-c', 'cat built .env; git branch --show-current; exit 3');
	expect([seen.code, seen.stdout]).toEqual([3, `a\nPORT=1\nfuel-task/${id}\n`]);

	const unasked = await repo.json('open', id, '--', `${commit('b')} && echo unsaved > a.txt`);
	expect([repo.subjects(unasked.kept_on)[0], repo.git('rev-parse', unasked.branch)]).toEqual(['b', unasked.commit]);
	expect(readFileSync(unasked.edits, 'utf8').match(/^[-+]\w.*/gm)).toEqual(['-a', '+unsaved']);

	expect(await repo.json('open', id, '--yes', '--', commit('c'))).toMatchObject({ kept_on: null, edits: null });
	expect([repo.subjects(unasked.branch)[0], repo.exists('a.txt')]).toEqual(['c', false]);
	expect(repo.git('branch', '--list', 'fuel-open/*').trim()).toBe(unasked.kept_on);
	await repo.fuel('land', id);
	expect([repo.read('a.txt'), repo.read('c.txt')]).toEqual(['a\n', 'c\n']);
});

test.skipIf(!inject('hasSandbox'))('only images in its workspace are kept from a check step, and served', async () => {
	const run = String.raw`printf '\211PNG page' > page.png; echo text > text.png; mkfifo pipe.png; cp page.png ../out.png
		ln -s ../out.png link.png; cp page.png big.png; truncate -s 4M big.png`;
	const names = ['text.png', 'pipe.png', '../out.png', 'link.png', 'big.png', 'none.png', 'page.png'];
	const repo = await repository({
		model: { check: { run, screenshots: names.map((path) => ({ ac_id: 'ac1', path })) } },
	});
	const task = '- [ ] T1 Draw\n  - covers: AC1\n  - files: `a.txt` (new)\n  - verify: `test -s a.txt`\n';
	const plan = `# Draw\n\n## Acceptance Criteria\n\n- [ ] AC1 Looks right\n\n## Tasks\n\n${task}`;
	repo.write({ '.fuel/plans/draft-draw.md': plan });
	await repo.fuel('accept-plan');
	expect((await repo.fuel('go', '--branch', 'feat/draw', { env: { FUEL_SANDBOX: 'on' } })).code).toBe(0);

	const { screenshots } = JSON.parse(repo.read(repo.record('003-check/output.json'))).check_output;
	expect(screenshots).toEqual([{ ac_id: 'AC1', path: 'artifacts/screenshot-1.png' }]);
	// The plan has moved to its branch by now.
	const { url } = await startReview(repo, 'draw', '--no-open');
	expect([repo.plans(), await (await fetch(`${url}approval`)).json()]).toMatchObject([
		[],
		{ summary: { title: 'Draw' } },
	]);
	const get = (path) => fetch(`${url}screenshot?path=${repo.record(path).replace('.fuel/runs/', '')}`);
	const image = await get('003-check/artifacts/screenshot-1.png');
	expect([image.headers.get('content-type'), (await image.text()).slice(1)]).toEqual(['image/png', 'PNG page']);
	expect((await get('003-check/output.json')).status).toBe(409);
});
