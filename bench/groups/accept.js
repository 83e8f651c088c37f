// Whether checking and accepting a plan grow with its size and no faster.
import { rmSync } from 'node:fs';
import { fuel, medians, timeOf } from '../measure.js';
import { planText, range } from '../plans.js';
import { figure } from '../report.js';

const draft = '.fuel/plans/draft-large.md';

const shapes = {
	'in one chain': (number) => (number === 1 ? [] : [number - 1]),
	// All wait for the first, and the last waits for all.
	wide: (number, size) => (number === size ? range(size - 1) : number === 1 ? [] : [1]),
};

export async function measure(bench) {
	const [small, large] = bench.size([500, 5000], [5, 50]);
	const repo = bench.project();
	const checkAndAccept = async (size, blockersOf) => {
		rmSync(repo.path('.fuel'), { recursive: true, force: true });
		repo.write({ [draft]: planText('Large', size, (number) => blockersOf(number, size)) });
		const checking = await timeOf(repo, fuel('plan', 'check', draft), /no problems/);
		return checking + (await timeOf(repo, fuel('accept-plan', '--json'), new RegExp(`"tasks_total":${size}\\b`)));
	};

	const rows = [];
	for (const [shape, blockersOf] of Object.entries(shapes)) {
		const times = await medians(
			{ small: () => checkAndAccept(small, blockersOf), large: () => checkAndAccept(large, blockersOf) },
			bench.rounds(5),
		);
		rows.push({
			what: `\`plan check\` and \`accept-plan\`, ${figure(large)} tasks ${shape}`,
			value: times.large,
			against: [`${small} tasks`, times.small],
			atMost: 12,
		});
	}
	return rows;
}
