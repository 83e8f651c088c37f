import { Sqlite } from '../../harness/sqlite.js';
import { project } from '../support/project.js';
import { trackerOf } from '../support/tracker.js';

export const plan = (tasks, title = 'Shop') => `# Epic: ${title}\n\n## Tasks\n\n${tasks}\n`;
export const chain = '- [ ] T1 Schema\n- [ ] T2 Endpoint\n  - after: T1\n- [ ] T3 Frontend: Form\n  - after: T2';

/** A project with one accepted plan. `ids` has its tasks by key, and `edit` replaces text in its file. */
export function accepted(text = plan(chain), { paused = false } = {}) {
	const repo = project({ '.fuel/plans/draft-shop.md': text });
	const tracker = trackerOf(repo);
	const { id: epic, plan_file: file } = tracker.accept('draft-shop.md', { paused });
	const ids = Object.fromEntries(tracker.tasks().map((task) => [task.plan_key, task.id]));
	const edit = (old, replacement) => {
		const before = repo.read(file);
		if (before.replace(old, replacement) === before) throw new Error(`No ${old} in:\n${before}`);
		repo.write({ [file]: before.replace(old, replacement) });
	};
	return { repo, epic, file, ids, edit };
}

export const titles = async (repo, ...args) => (await repo.json(...args)).map(({ title }) => title);

export const readyTitles = (repo) =>
	trackerOf(repo)
		.ready()
		.map(({ title }) => title);

/** For the states that only a run leaves behind. */
export function sql(repo, statement, ...values) {
	const db = new Sqlite(repo.path('.fuel/fuel.db'));
	try {
		const prepared = db.prepare(statement);
		return prepared.reader ? prepared.all(...values) : prepared.run(...values);
	} finally {
		db.close();
	}
}
