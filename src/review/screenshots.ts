// The pictures that the latest check of each task took.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { latestOutput } from '../run/core/contracts.ts';
import { stepDir } from '../run/steps/records.ts';
import type { Database } from '../tracker/db/database.ts';
import type { Screenshot } from './protocol.ts';

export function screenshotsOf(db: Database, epicId: string): Screenshot[] {
	const { runsDir } = db.project;
	const rows = db.all<{ task: string; output: string; run: string; number: number; latest: string }>(
		`SELECT plan_key AS task, output, run_id AS run, number, max(s.started_at) AS latest
		FROM tasks t JOIN latest_outputs o ON o.task_id = t.id AND o.role = 'check'
		JOIN runs r ON r.task_id = t.id JOIN steps s ON s.run_id = r.id AND s.role = 'check' AND s.status = 'ok'
		WHERE epic_id = ? AND plan_key IS NOT NULL AND json_array_length(output, '$.check_output.screenshots') > 0
		GROUP BY t.seq`,
		epicId,
	);
	return rows.flatMap(({ task, output, run, number }) => {
		const dir = stepDir(join(runsDir, run), { number, role: 'check' });
		const named = latestOutput({ outputs: { check: JSON.parse(output) } }, 'check')?.check_output?.screenshots ?? [];
		return named
			.filter(({ path }) => /^artifacts\/screenshot-\d+\.\w+$/.test(path) && existsSync(join(dir, path)))
			.map(({ ac_id, path }) => ({ task, criterion: ac_id, path: relative(runsDir, join(dir, path)) }));
	});
}
