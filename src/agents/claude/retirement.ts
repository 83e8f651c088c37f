import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { packagePath } from '../../system/package.ts';
import { isSameModel } from './model.ts';

const listSchema = z.object({ DEPRECATED_MODELS: z.record(z.string(), z.string()) });

/** The day on which a model retires, if the Anthropic SDK lists one. */
export function retirementOf(model: string): string | undefined {
	// An alias moves on by itself.
	if (!/claude-(\d|[a-z]+-\d)/i.test(model)) return undefined;
	return Object.entries(retirements()).find(([id]) => isSameModel(id, model))?.[1];
}

function retirements(): Record<string, string> {
	const require = createRequire(packagePath('package.json'));
	try {
		return listSchema.parse(require(join(dirname(require.resolve('@anthropic-ai/sdk')), 'internal/data.js')))
			.DEPRECATED_MODELS;
	} catch {
		// The SDK does not export its list, so a later release may move it.
		return {};
	}
}
