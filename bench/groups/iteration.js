// What the loop adds to a task in a large repository. The agent is Fuel's own `anthropic` one and its scripted model
// answers at once. Their time and the check's stay in, so this is an upper bound of Fuel's share.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { serve, vendors } from '../../harness/vendors.js';
import { outputFor, readStep } from '../../harness/loop-model.js';
import { fuel, medians, timed } from '../measure.js';
import { description, planText, range } from '../plans.js';
import { figure } from '../report.js';

export async function measure(bench) {
	const size = bench.size(10_000, 100);
	const rounds = bench.rounds(7);
	const files = range(size).map((number) => [
		`src/part-${number % 500}/file-${number}.js`,
		`// ${number}: ${description}\n`.repeat(40),
	]);
	const repo = bench.project();
	const { settings } = await serve(repo, 'anthropic', instantModel);
	repo.write({
		...Object.fromEntries(files),
		'.fuel/config.yaml': JSON.stringify({ agents: { instant: settings }, routing: { default: 'instant' } }),
		'.fuel/plans/draft-work.md': planText('Work', 2 * (rounds.rounds + rounds.warmUps), () => []),
	});
	await timed(repo, fuel('accept-plan'));
	// Straight into a pack, as in a clone. Git would pack loose objects in the background, while the clock runs.
	repo.git('-c', 'core.bigFileThreshold=1', 'add', '-A');
	repo.commit('Plan');

	const firstTask = async () => {
		// This removes the files that the last run left for the next.
		await timed(repo, fuel('runs', 'prune'));
		return landOneTask(repo);
	};
	const { worktree, first, later } = await medians(
		{ worktree: () => addWorktree(repo), first: firstTask, later: () => landOneTask(repo) },
		rounds,
	);
	const against = ['`git worktree add`', worktree];
	return [
		{ what: `one iteration, claim to clean-up, ${figure(size)} files`, value: later.run, against, atMost: 2 },
		{ what: "the same in a repository's first run", value: first.run, against, atMost: 2, isKnownMiss: true },
		{ what: 'the whole `fuel go` of one iteration', value: later.command, against },
	];
}

function instantModel({ all, results }) {
	const { run, answer } = vendors.anthropic;
	const step = readStep(all);
	return step.role === 'do' && results.length === 0
		? run(`echo done > ${step.task.files[0]}`)
		: answer(outputFor(step));
}

async function addWorktree(repo) {
	const path = join(repo.top, 'worktree');
	const { ms } = await timed(repo, ['git', 'worktree', 'add', '--quiet', '--detach', path]);
	repo.git('worktree', 'remove', '--force', path);
	return ms;
}

async function landOneTask(repo) {
	const heardAt = {};
	const onOutput = (piece) => {
		for (const [, type] of String(piece).matchAll(/"type":"(\w+)"/g)) heardAt[type] = performance.now();
	};
	const { ms } = await timed(repo, fuel('go', '--json'), { onOutput });
	assert.ok(heardAt.check_finished && heardAt.landed, 'No task was checked and landed');
	return { run: heardAt.run_finished - heardAt.run_started, command: ms };
}
