// What `go`, `consume` and `land` share: the configuration, the view and the signals.
import { constants } from 'node:os';
import { loadConfig } from '../../project/config/load.ts';
import type { Config } from '../../project/config/schema.ts';
import { whyIdle } from '../../run/choice.ts';
import type { RunOptions } from '../../run/session.ts';
import type { Context } from '../../run/work.ts';
import { note, print, printJson } from '../../terminal/output.ts';
import { RunView } from '../../terminal/run-view.ts';
import { forecastLines } from '../../terminal/runs.ts';
import { readTracker } from '../../tracker/db/open.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import type { go } from '../catalog/run.ts';
import type { Invocation } from './spec.ts';

type Options = Invocation<typeof go>['options'];
type Caller = Pick<Invocation<typeof go>, 'project' | 'json'> & { options: Partial<Options> };

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Gives the exit code. The first signal ends the work in order, and a second ends it at once. */
export async function withRunContext(
	{ project, json, options }: Caller,
	work: (context: Context) => Promise<boolean>,
): Promise<number> {
	const tracker = readTracker(project);
	const view = json ? undefined : new RunView();
	const interruption = new AbortController();
	let signalCode: number | undefined;
	const onSignal = (name: NodeJS.Signals): void => {
		if (signalCode !== undefined && name === 'SIGINT') process.exit(signalCode);
		signalCode ??= 128 + constants.signals[name];
		view?.show({ type: 'warning', message: 'Stopping. The next run goes on from the last finished step.' });
		interruption.abort();
	};
	for (const name of signals) process.on(name, onSignal);
	try {
		const config = withLimits(loadConfig(project), options);
		const isWell = await work({
			tracker,
			config,
			signal: interruption.signal,
			emit: view ? (event) => view.show(event) : printJson,
		});
		return signalCode ?? (isWell ? 0 : 1);
	} finally {
		for (const name of signals) process.off(name, onSignal);
		view?.close();
		tracker.close();
	}
}

export function runOptions(options: Options): RunOptions {
	return { agent: options.agent, review: options.review, skipBaseline: options['skip-baseline'] };
}

export function showForecast(
	{ tracker, config }: Context,
	waves: Task[][],
	{ json, epicId }: { json: boolean; epicId?: string },
): void {
	if (json) return printJson(waves.flatMap((tasks, index) => tasks.map((task) => ({ ...task, wave: index + 1 }))));
	if (waves.length > 0) return print(forecastLines(waves, config.verify));
	const { message, hint } = whyIdle(tracker, epicId);
	return note(hint ? [message, hint] : message);
}

function withLimits(config: Config, options: Partial<Options>): Config {
	const { task, consume } = config.budget;
	const budget = {
		task: { ...task, iterations: options['max-iterations'] ?? task.iterations },
		consume: { ...consume, minutes: options['max-minutes'] ?? consume.minutes, usd: options['max-usd'] ?? consume.usd },
	};
	return { ...config, budget };
}
