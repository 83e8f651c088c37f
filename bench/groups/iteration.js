// What the loop adds to a task in a large repository. The agent is Fuel's own `anthropic` one and its scripted model
// answers at once. Their time and the check's stay in, so this is an upper bound of Fuel's share.
import assert from 'node:assert/strict';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { serve, vendors } from '../../harness/vendors.js';
import { outputFor, readStep } from '../../harness/loop-model.js';
import { fuel, medians, timed } from '../measure.js';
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
		'.fuel/plans/draft-work.md': planText('Work', 2 * (rounds.rounds + rounds.warmUps), () => []),
	});
	await timed(repo, fuel('accept-plan'));
	// Straight into a pack, as in a clone. Git would pack loose objects in the background, while the clock runs.
	repo.git('-c', 'core.bigFileThreshold=1', 'add', '-A');
	repo.commit('Plan');

	const firstTask = async () => {
		// This removes the warm workspace.
		await timed(repo, fuel('runs', 'prune'));
		return landOneTask(repo);
	};
	const { worktree, copy, first, later } = await medians(
		{ worktree: () => addWorktree(repo), copy: () => copyAll(repo), first: firstTask, later: () => landOneTask(repo) },
		rounds,
	);
	const against = ['`git worktree add`', worktree];
	return [
		{
			what: `one iteration in a warm workspace, ${figure(size)} files and ${figure(installed)} installed`,
			value: later.run,
			against,
			atMost: 1,
			isKnownMiss: true,
		},
		{ what: 'the first fill of that workspace', value: first.fill, against: ['`cp -a`', copy] },
		{ what: 'the whole `fuel go` of one iteration', value: later.command, against },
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

async function landOneTask(repo) {
	const heardAt = {};
	const onOutput = (piece) => {
		for (const [, type] of String(piece).matchAll(/"type":"(\w+)"/g)) heardAt[type] = performance.now();
		if (heardAt.step_started) heardAt.filled ??= heardAt.step_started;
	};
	const { ms } = await timed(repo, fuel('go', '--json'), { onOutput });
	assert.ok(heardAt.check_finished && heardAt.landed, 'No task was checked and landed');
	return { fill: heardAt.filled - heardAt.run_started, run: heardAt.run_finished - heardAt.run_started, command: ms };
}
