// A released migration never changes: a new one goes at the end. `PRAGMA user_version` counts those applied.
import { progressOfThirdVersion, runTables } from './run-schema.ts';

const finished = "('done', 'cancelled')";

const work = `
CREATE TABLE identity (token TEXT NOT NULL);
INSERT INTO identity VALUES (lower(hex(randomblob(8))));
CREATE TABLE committed_journals (id TEXT PRIMARY KEY);

CREATE TABLE epics (
	seq INTEGER PRIMARY KEY,
	id TEXT NOT NULL UNIQUE,
	title TEXT NOT NULL,
	paused INTEGER NOT NULL,
	self_guided INTEGER NOT NULL,
	plan_file TEXT NOT NULL,
	source TEXT, -- the file outside .fuel/plans that the plan was copied from
	created_at TEXT NOT NULL,
	has_deferred INTEGER NOT NULL DEFAULT 0, -- the accepted text changes a task that was running, and is yet to be applied to it
	plan_markdown TEXT NOT NULL -- as last accepted; last, so that listing epics does not read it
);

CREATE INDEX epics_by_file ON epics (plan_file);

CREATE TABLE criteria (
	epic_id TEXT NOT NULL REFERENCES epics (id) ON DELETE CASCADE,
	key TEXT NOT NULL,
	position INTEGER NOT NULL,
	text TEXT NOT NULL,
	description TEXT NOT NULL,
	verify TEXT NOT NULL,
	met INTEGER NOT NULL,
	PRIMARY KEY (epic_id, key)
) WITHOUT ROWID;

-- Each task as its plan last gave it: the base against which a changed plan is compared.
CREATE TABLE planned (
	epic_id TEXT NOT NULL REFERENCES epics (id) ON DELETE CASCADE,
	key TEXT NOT NULL,
	spec TEXT NOT NULL,
	PRIMARY KEY (epic_id, key)
);

CREATE TABLE tasks (
	seq INTEGER PRIMARY KEY,
	id TEXT NOT NULL UNIQUE,
	epic_id TEXT REFERENCES epics (id),
	plan_key TEXT, -- null for a task added by hand
	status TEXT NOT NULL CHECK (status IN ('open', 'in_progress', 'review', 'paused', 'failed', 'done', 'cancelled')),
	waiting INTEGER NOT NULL DEFAULT 0, -- unfinished blockers, kept by the triggers below
	priority INTEGER NOT NULL CHECK (priority BETWEEN 0 AND 4),
	type TEXT NOT NULL,
	complexity TEXT NOT NULL,
	lane TEXT NOT NULL,
	verified INTEGER NOT NULL DEFAULT 0,
	title TEXT NOT NULL,
	labels TEXT NOT NULL,
	verify TEXT NOT NULL,
	files TEXT NOT NULL,
	covers TEXT NOT NULL,
	close_reason TEXT,
	commit_hash TEXT,
	stop_reason TEXT,
	created_at TEXT NOT NULL,
	updated_at TEXT NOT NULL,
	description TEXT NOT NULL
);
CREATE UNIQUE INDEX tasks_by_key ON tasks (epic_id, plan_key);
CREATE INDEX tasks_by_status ON tasks (epic_id, status);
CREATE INDEX tasks_ready ON tasks (status, waiting, priority, seq);

CREATE TABLE dependencies (
	task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
	blocker_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
	PRIMARY KEY (task_id, blocker_id)
) WITHOUT ROWID;
CREATE INDEX dependencies_by_blocker ON dependencies (blocker_id);

CREATE TRIGGER dependency_added AFTER INSERT ON dependencies
WHEN (SELECT status NOT IN ${finished} FROM tasks WHERE id = new.blocker_id)
BEGIN UPDATE tasks SET waiting = waiting + 1 WHERE id = new.task_id; END;

CREATE TRIGGER dependency_removed AFTER DELETE ON dependencies
WHEN (SELECT status NOT IN ${finished} FROM tasks WHERE id = old.blocker_id)
BEGIN UPDATE tasks SET waiting = waiting - 1 WHERE id = old.task_id; END;

CREATE TRIGGER blocker_changed AFTER UPDATE OF status ON tasks
WHEN (old.status IN ${finished}) <> (new.status IN ${finished})
BEGIN
	UPDATE tasks SET waiting = waiting + iif(new.status IN ${finished}, -1, 1)
	WHERE id IN (SELECT task_id FROM dependencies WHERE blocker_id = new.id);
END;

-- Ahead of the cascade, while the blocker's status can still be read.
CREATE TRIGGER blocker_removed BEFORE DELETE ON tasks
BEGIN DELETE FROM dependencies WHERE blocker_id = old.id; END;
`;

const second = `
ALTER TABLE epics ADD COLUMN user_words TEXT; -- what the user had said in its conversation when it was last accepted
ALTER TABLE tasks ADD COLUMN question TEXT; -- what a step asked, until it is answered
CREATE TABLE epic_branches (
	epic_id TEXT PRIMARY KEY REFERENCES epics (id) ON DELETE CASCADE,
	name TEXT,
	line TEXT,
	base TEXT
) WITHOUT ROWID;
CREATE TABLE landed_commits (
	task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
	commit_hash TEXT NOT NULL,
	landed_at TEXT NOT NULL,
	PRIMARY KEY (task_id, commit_hash)
) WITHOUT ROWID;
ALTER TABLE tasks ADD COLUMN proof TEXT;
ALTER TABLE tasks ADD COLUMN proof_note TEXT;
ALTER TABLE criteria ADD COLUMN proof TEXT;
ALTER TABLE criteria ADD COLUMN proof_note TEXT;
ALTER TABLE runs ADD COLUMN proof TEXT;
ALTER TABLE runs ADD COLUMN proof_note TEXT;
ALTER TABLE epics ADD COLUMN approved_commit TEXT;
-- See work/found.ts.
CREATE TABLE found_commits (
	task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
	key TEXT NOT NULL,
	commit_hash TEXT NOT NULL,
	PRIMARY KEY (task_id, key)
);
CREATE TABLE reopenings (task_id TEXT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE, at TEXT NOT NULL);
INSERT INTO reopenings SELECT id, updated_at FROM tasks
WHERE status <> 'done' AND id IN (SELECT task_id FROM runs WHERE commit_hash IS NOT NULL);
`;

const third = `
ALTER TABLE epics ADD COLUMN issue TEXT;
ALTER TABLE epics ADD COLUMN images TEXT NOT NULL DEFAULT '[]'; -- those of its conversation, as with user_words
-- See runs/batches.ts.
CREATE TABLE batches (owner TEXT PRIMARY KEY, started_at TEXT NOT NULL, ended_at TEXT, problem TEXT);
-- So that an epic's cost outlives the records of its runs.
CREATE TABLE pruned_steps (
	epic_id TEXT NOT NULL REFERENCES epics (id) ON DELETE CASCADE,
	cost_usd REAL,
	input_tokens INTEGER NOT NULL,
	output_tokens INTEGER NOT NULL
);
CREATE TRIGGER run_pruned BEFORE DELETE ON runs
BEGIN
	INSERT INTO pruned_steps SELECT epic_id, cost_usd, input_tokens, output_tokens FROM steps, tasks
	WHERE run_id = old.id AND id = old.task_id AND epic_id IS NOT NULL AND input_tokens > 0;
END;
CREATE TABLE passed_checks (tree TEXT NOT NULL, commands TEXT NOT NULL, PRIMARY KEY (tree, commands)) WITHOUT ROWID;
${progressOfThirdVersion}
ALTER TABLE tasks ADD COLUMN caveats TEXT NOT NULL DEFAULT '[]';
ALTER TABLE tasks ADD COLUMN merges TEXT; -- the commit that a task of fuel sync merges in
ALTER TABLE tasks ADD COLUMN proof_gaps TEXT NOT NULL DEFAULT '[]';
ALTER TABLE tasks ADD COLUMN changed_tests TEXT NOT NULL DEFAULT '[]';
ALTER TABLE runs ADD COLUMN proof_gaps TEXT NOT NULL DEFAULT '[]';
ALTER TABLE runs ADD COLUMN changed_tests TEXT NOT NULL DEFAULT '[]';
ALTER TABLE epic_branches ADD COLUMN start TEXT;
ALTER TABLE epic_branches ADD COLUMN fork TEXT;
ALTER TABLE epic_branches ADD COLUMN merged TEXT;
ALTER TABLE epic_branches ADD COLUMN replaces TEXT;
ALTER TABLE epic_branches ADD COLUMN old_copy TEXT;
UPDATE epic_branches SET old_copy = '' WHERE base IS NOT NULL;
ALTER TABLE tasks ADD COLUMN merge_base TEXT;
ALTER TABLE epics ADD COLUMN news INTEGER NOT NULL DEFAULT 0; -- landings and stops since its plan was last committed
CREATE TRIGGER task_landed AFTER INSERT ON landed_commits
BEGIN UPDATE epics SET news = news + 1 WHERE id = (SELECT epic_id FROM tasks WHERE id = new.task_id); END;
CREATE TRIGGER task_stopped AFTER UPDATE OF status ON tasks WHEN new.status = 'failed'
BEGIN UPDATE epics SET news = news + 1 WHERE id = new.epic_id; END;
CREATE TABLE upkeep_commits (epic_id TEXT NOT NULL REFERENCES epics (id) ON DELETE CASCADE, commit_hash TEXT NOT NULL);
CREATE TABLE task_aliases (alias TEXT PRIMARY KEY, task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE);
CREATE INDEX aliases_by_task ON task_aliases (task_id);
-- Tells an outdated plan on a branch, which Fuel may replace, from someone's edit, which it may not.
CREATE TABLE earlier_plans (epic_id TEXT NOT NULL REFERENCES epics (id) ON DELETE CASCADE, markdown TEXT NOT NULL);
CREATE TRIGGER plan_replaced AFTER UPDATE OF plan_markdown ON epics WHEN old.plan_markdown <> new.plan_markdown
BEGIN INSERT INTO earlier_plans VALUES (old.id, old.plan_markdown); END;
`;

export const migrations: readonly string[] = [work + runTables, second, third];
