import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
	test: {
		include: ['test/**/*.test.ts'],
		exclude: ['**/node_modules/**', 'test/agents/programs/**', 'test/install/**', 'test/toolchains/**'],
		// A test mostly waits for the programs that it starts, so there are more workers than cores.
		maxWorkers: availableParallelism() + 1,
		// Files share a worker's modules, and commands share a process: see harness/warm-fuel.js.
		isolate: false,
		provide: { isWarm: !process.env.FRESH_PROCESSES },
		globalSetup: ['test/support/build.js', 'test/support/chromium.js', 'test/support/sandbox.js'],
		// A limit for hangs only: tests start real programs, and never assert on speed.
		testTimeout: 180_000,
		hookTimeout: 60_000,
	},
});
