import * as z from 'zod';
import { agentSettings } from './agents.ts';
import { landingSettings } from './landing.ts';
import { plannerSettings } from './planner.ts';
import { runSettings } from './run.ts';
import { sandboxSettings } from './sandbox.ts';

export const configSchema = z.strictObject({
	...plannerSettings,
	...runSettings,
	...sandboxSettings,
	...landingSettings,
	...agentSettings,
});

export type Config = z.output<typeof configSchema>;
