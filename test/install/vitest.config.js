import { defineConfig } from 'vitest/config';

// Long enough to compile SQLite, should the binary of the checkout not fit.
const limitMs = 900_000;

export default defineConfig({
	test: { include: ['test/install/*.test.ts'], testTimeout: limitMs, hookTimeout: limitMs, reporters: 'verbose' },
});
