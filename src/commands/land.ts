import { landTask } from '../run/work.ts';
import { findTask } from '../tracker/work/ids.ts';
import type { land } from './catalog/run.ts';
import { withRunContext } from './support/running.ts';
import type { Invocation } from './support/spec.ts';

export function run(invocation: Invocation<typeof land>): Promise<number> {
	return withRunContext(invocation, (context) => landTask(context, findTask(context.tracker, invocation.args.task).id));
}
