import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from './support/project.js';

test('an empty .git folder further up is not taken for the project', async () => {
	const folder = project({}, { git: false });
	mkdirSync(join(folder.top, '.git'));
	await folder.json('add', 'A task');
	expect(folder.exists('.fuel/fuel.db')).toBe(true);
});
