import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { TestProject } from '../../harness/test-project.js';

/** A project that is removed when the test ends. */
export function project(files, options) {
	const made = new TestProject(files, options);
	made.isWarm = inject('isWarm') ?? false;
	onTestFinished(() => made.remove());
	return made;
}

/** Writes files by their paths from a folder. */
export function writeIn(folder, files, mode) {
	for (const [name, content] of Object.entries(files)) {
		mkdirSync(dirname(join(folder, name)), { recursive: true });
		writeFileSync(join(folder, name), content, { mode });
	}
}

/** The user's own settings for Claude Code. */
export function userSettings(repo, settings) {
	writeIn(repo.home, { '.claude/settings.json': JSON.stringify(settings) });
}
