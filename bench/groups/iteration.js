// What the loop adds to a task in a large repository. The agent is Fuel's own `anthropic` one and its scripted model
// answers at once. Their time and the check's stay in, so this is an upper bound of Fuel's share.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serve, vendors } from '../../harness/vendors.js';
import { outputFor, readStep } from '../../harness/loop-model.js';
import { fuel, median, medians, timed } from '../measure.js';
import { description, planText, range } from '../plans.js';
import { figure } from '../report.js';

export async function measure(bench) {
	const size = bench.size(10_000, 100);
	const installed = bench.size(30_000, 300);
	const rounds = bench.rounds(7);
	const files = range(size).map((number) => [
		`src/part-${number % 500}/file-${number}.js`,
		`// ${number}: ${description}\n`.repeat(40),
	]);
	const dependencies = range(installed).map((number) => [
		`node_modules/package-${number % 1000}/part-${Math.floor(number / 10_000)}/file-${number}.js`,
		`// ${number}: ${description}\n`.repeat(40),
	]);
	const repo = bench.project();
	const { settings } = await serve(repo, 'anthropic', instantModel);
	repo.write({
		...Object.fromEntries([...files, ...dependencies]),
		'.gitignore': 'node_modules\n',
		'.fuel/config.yaml': JSON.stringify({ agents: { instant: settings }, routing: { default: 'instant' } }),
		'.fuel/plans/draft-work.md': planText('Work', 4 * (rounds.rounds + rounds.warmUps) + 5, () => []),
	});
	// Straight into a pack, as in a clone. Git would pack loose objects in the background, while the clock runs.
	repo.git('-c', 'core.bigFileThreshold=1', 'add', '-A');
	repo.commit('Files');
	await timed(repo, fuel('accept-plan'));
	repo.commit('Plan');

	const firstTask = async () => {
		// This removes the warm workspaces.
		await timed(repo, fuel('runs', 'prune'));
		return landOneTask(repo);
	};
	const { worktree, copy, first, later } = await medians(
		{ worktree: () => addWorktree(repo), copy: () => copyAll(repo), first: firstTask, later: () => landOneTask(repo) },
		rounds,
	);
	const calls = await countGitCalls(repo);

	// Empty ones, so that three copies fit on a small disk.
	for (const number of range(9 * installed)) {
		const folder = repo.path(`node_modules/more-${Math.floor(number / 100)}`);
		mkdirSync(folder, { recursive: true });
		writeFileSync(join(folder, `${number}.js`), '');
	}
	await landOneTask(repo);
	const large = await medians({ worktree: () => addWorktree(repo), later: () => landOneTask(repo) }, rounds);
	const consumed = await consumeTheRest(repo);
	const against = (ms) => ['`git worktree add`', ms];
	return [
		{
			what: `one iteration in warm workspaces, ${figure(size)} files and ${figure(installed)} installed`,
			value: later.run,
			against: against(worktree),
			atMost: 1.5,
			isKnownMiss: true,
		},
		{
			what: `the same with ${figure(10 * installed)} installed`,
			value: large.later.run,
			against: against(large.worktree),
			atMost: 1.5,
			isKnownMiss: true,
		},
		{ what: 'the same after the first task of a `fuel consume`', value: consumed, against: against(large.worktree) },
		{ what: 'the git calls of one iteration', value: calls, unit: 'calls' },
		{ what: 'the first iteration, which fills both workspaces', value: first.run, against: ['`cp -a`', copy] },
		{ what: 'the whole `fuel go` of one iteration', value: later.command, against: against(worktree) },
	];
}

function instantModel(request) {
	const { run, answer } = vendors.anthropic;
	const step = readStep(request);
	return step.role === 'do' && request.results.length === 0
		? run(`echo done > ${step.task.files[0]}`)
		: answer(outputFor(step));
}

async function addWorktree(repo) {
	const path = join(repo.top, 'worktree');
	const { ms } = await timed(repo, ['git', 'worktree', 'add', '--quiet', '--detach', path]);
	repo.git('worktree', 'remove', '--force', path);
	return ms;
}

async function copyAll(repo) {
	const path = join(repo.top, 'copy');
	mkdirSync(path);
	const { ms } = await timed(repo, ['cp', '-a', 'src', 'node_modules', path]);
	rmSync(path, { recursive: true });
	return ms;
}

async function countGitCalls(repo) {
	const file = join(repo.top, 'trace');
	repo.env.GIT_TRACE = file;
	const { run } = await landOneTask(repo, () => readFileSync(file, 'utf8').split('built-in: git').length);
	delete repo.env.GIT_TRACE;
	return run;
}

/** `run` is how far the clock went from the claim to the end of the run. */
async function landOneTask(repo, clock = () => performance.now()) {
	const heardAt = {};
	const onOutput = (piece) => {
		for (const [, type] of String(piece).matchAll(/"type":"(\w+)"/g)) heardAt[type] = clock();
	};
	const { ms } = await timed(repo, fuel('go', '--json'), { onOutput });
	assert.ok(heardAt.check_finished && heardAt.landed, 'No task was checked and landed');
	return { run: heardAt.run_finished - heardAt.run_started, command: ms };
}

/** Neither the first task, which checks the base, nor the last, which ends the epic. */
async function consumeTheRest(repo) {
	const times = [];
	let started;
	const onOutput = (piece) => {
		for (const [, type] of String(piece).matchAll(/"type":"run_(started|finished)"/g))
			if (type === 'started') started = performance.now();
			else times.push(performance.now() - started);
	};
	await timed(repo, fuel('consume', '--json'), { onOutput });
	return median(times.slice(1, -1));
}
