import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { project } from './support/project.js';

const root = fileURLToPath(new URL('..', import.meta.url));

test('the build fails when a quick group reaches a heavy package, however indirectly', () => {
	const copy = project({}, { git: false });
	for (const name of ['package.json', 'scripts', 'src'])
		cpSync(join(root, name), join(copy.root, name), { recursive: true });
	symlinkSync(join(root, 'node_modules'), join(copy.root, 'node_modules'));
	appendFileSync(join(copy.root, 'src/system/words.ts'), "export { z } from 'zod';\n");

	const built = spawnSync(process.execPath, ['scripts/build.js'], { cwd: copy.root, env: copy.env, encoding: 'utf8' });

	expect(built.status).toBe(1);
	expect(built.stderr).toContain('A quick group reaches zod');
	expect(built.stderr).toContain('src/system/words.ts');
});
