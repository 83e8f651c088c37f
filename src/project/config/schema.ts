import * as z from 'zod';
import { plannerSettings } from './planner.ts';

export const configSchema = z.strictObject({
	...plannerSettings,
});

export type Config = z.output<typeof configSchema>;
