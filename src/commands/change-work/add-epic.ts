// Apart from the other changes, as it alone accepts a plan.
import { note, print, printJson } from '../../terminal/output.ts';
import { cleanLine } from '../../terminal/text.ts';
import { heading } from '../../terminal/work.ts';
import { addEpic } from '../../tracker/changes/add-epic.ts';
import { requireTitle } from '../../tracker/changes/add.ts';
import { command } from '../cli/command.ts';

export const group = 'Change the work';

export const commands = [
	command({
		name: 'epic:add',
		summary: 'Add a paused epic, with its plan file',
		args: { title: {} },
		options: {
			description: { short: 'd', value: 'TEXT', help: 'The text of its plan' },
			selfguided: { help: 'Make it self-guided: one task works through its acceptance criteria' },
		},
		examples: ['fuel epic:add "Billing" -d "Charge by the seat."'],
		writes: true,
		run({ args, options, tracker, json }) {
			const request = {
				title: requireTitle(args.title),
				description: options.description,
				selfGuided: options.selfguided,
			};
			const epic = tracker.use((db) => addEpic(db, request), { create: true });
			if (json) return printJson(epic);
			print([`Added ${heading(epic)}, paused`, cleanLine(epic.plan_file)]);
			note([
				epic.self_guided
					? `Write its acceptance criteria in that file, and load them with \`fuel accept-plan ${epic.id}\`.`
					: `Add tasks with \`fuel add TITLE --epic ${epic.id}\`, or plan them with \`fuel plan ${epic.id}\`.`,
				`Release it with \`fuel unpause ${epic.id}\`.`,
			]);
		},
	}),
];
