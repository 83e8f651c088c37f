// Independent tasks, one at a time and four at once: the real Claude Code, with a scripted model that is slow.
import { loopModel } from '../../harness/loop-model.js';
import { fuel, medians, timed, timeOf } from '../measure.js';
import { planText } from '../plans.js';

export async function measure(bench) {
	const [tasks, delayMs] = bench.size([8, 6000], [1, 0]);
	const consume = async (jobs) => {
		const repo = bench.project({ '.fuel/plans/draft-work.md': planText('Work', tasks, () => []) });
		await repo.script(loopModel({ delayMs }));
		await timed(repo, fuel('accept-plan'));
		repo.commit('Plan');
		const allLanded = new RegExp(`"type":"finished","landed":${tasks},`);
		return (await timeOf(repo, fuel('consume', '--json', '--jobs', String(jobs)), allLanded)) / 1000;
	};
	// One round: it takes minutes, and most of that is the model's fixed delay.
	const { one, four } = await medians({ one: () => consume(1), four: () => consume(4) }, bench.rounds(1, 0));
	return [
		{
			what: `\`consume --jobs 1\`, ${tasks} tasks, ${delayMs / 1000} s a step`,
			value: one,
			unit: 's',
			against: ['`--jobs 4`', four],
			atLeast: 3,
		},
	];
}
