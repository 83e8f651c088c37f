import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

// What needs programs beyond Node and git, or is slow by nature. `.ci/run` installs those programs.
export default defineConfig({
	test: {
		...base.test,
		include: ['test/toolchains/**/*.test.ts'],
		exclude: ['**/node_modules/**'],
		provide: { isWarm: false },
		testTimeout: 600_000,
	},
});
