import * as z from 'zod';
import { agentSettings } from './agents.ts';
import { plannerSettings } from './planner.ts';

export const configSchema = z.strictObject({
	...plannerSettings,
	...agentSettings,
});

export type Config = z.output<typeof configSchema>;
