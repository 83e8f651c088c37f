import { note, print, printJson } from '../terminal/output.ts';
import { cleanLine } from '../terminal/text.ts';
import { heading } from '../terminal/work.ts';
import { requireTitle } from '../tracker/work/add.ts';
import { addEpic } from '../tracker/work/add-epic.ts';
import { openTracker, withTracker } from '../tracker/db/open.ts';
import type { epicAdd } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';

export function run({ args, options, project, json }: Invocation<typeof epicAdd>): void {
	const request = { title: requireTitle(args.title), description: options.description, selfGuided: options.selfguided };
	const epic = withTracker(openTracker(project), (tracker) => addEpic(tracker, request));
	if (json) return printJson(epic);
	print([`Added ${heading(epic)}, paused`, cleanLine(epic.plan_file)]);
	note([
		epic.self_guided
			? `Write its acceptance criteria in that file, and load them with \`fuel accept-plan ${epic.id}\`.`
			: `Add tasks with \`fuel add TITLE --epic ${epic.id}\`, or plan them with \`fuel plan ${epic.id}\`.`,
		`Release it with \`fuel unpause ${epic.id}\`.`,
	]);
}
