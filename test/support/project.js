import { onTestFinished } from 'vitest';
import { Sandbox } from '../../harness/sandbox.js';

/** A sandbox that is removed when the test ends. */
export function project(files, options) {
	const sandbox = new Sandbox(files, options);
	onTestFinished(() => sandbox.remove());
	return sandbox;
}
