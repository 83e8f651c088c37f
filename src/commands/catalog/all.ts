import type { CommandSpec } from '../support/spec.ts';
import { agentCommands } from './agents.ts';
import { changeWorkCommands } from './change-work.ts';
import { draftCommands } from './drafts.ts';
import { interopCommands } from './interop.ts';
import { planningCommands } from './planning.ts';
import { planCommands } from './plans.ts';
import { reviewCommands } from './review.ts';
import { runCommands } from './run.ts';
import { seeWorkCommands } from './see-work.ts';

/** In the order of the help, within each group. */
export const commands: readonly CommandSpec[] = [
	...planningCommands,
	...reviewCommands,
	...planCommands,
	...runCommands,
	...draftCommands,
	...seeWorkCommands,
	...changeWorkCommands,
	...interopCommands,
	...agentCommands,
];
