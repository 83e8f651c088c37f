// The pictures that the latest check of each task took.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { latestOutput } from '../run/core/contracts.ts';
import { stepDir } from '../run/steps/records.ts';
import type { Database } from '../tracker/db/database.ts';
import { checksWithScreenshots } from '../tracker/runs/rows.ts';
import type { Screenshot } from './protocol.ts';

export function screenshotsOf(db: Database, epicId: string): Screenshot[] {
	const { runsDir } = db.project;
	return checksWithScreenshots(db, epicId).flatMap(({ task, output, run, number }) => {
		const dir = stepDir(join(runsDir, run), { number, role: 'check' });
		const named = latestOutput({ outputs: { check: JSON.parse(output) } }, 'check')?.check_output?.screenshots ?? [];
		return named
			.filter(({ path }) => /^artifacts\/screenshot-\d+\.\w+$/.test(path) && existsSync(join(dir, path)))
			.map(({ ac_id, path }) => ({ task, criterion: ac_id, path: relative(runsDir, join(dir, path)) }));
	});
}
