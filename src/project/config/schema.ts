import * as z from 'zod';
import { agentSettings } from './agents.ts';
import { plannerSettings } from './planner.ts';
import { runSettings } from './run.ts';

export const configSchema = z.strictObject({
	...plannerSettings,
	...runSettings,
	...agentSettings,
});

export type Config = z.output<typeof configSchema>;
