import { defineConfig } from 'vitest/config';
import base from '../../../vitest.config.js';

export default defineConfig({
	test: {
		...base.test,
		include: ['test/agents/programs/*.test.ts'],
		exclude: [],
		provide: { isWarm: false },
		testTimeout: 600_000,
	},
});
