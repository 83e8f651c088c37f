import { findEpic } from '../tracker/work/ids.ts';
import type { epicShow } from './catalog/see-work.ts';
import type { Invocation } from './support/spec.ts';
import { showEpic } from './support/show-epic.ts';
import { withWork } from './support/work.ts';

export function run({ args, project, json }: Invocation<typeof epicShow>): void {
	withWork(project, (tracker) => showEpic(tracker, findEpic(tracker, args.epic), json));
}
