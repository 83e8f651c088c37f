// An `owner` or a `mark` names a process: see system/liveness.ts.
export const runTables = `
CREATE TABLE runs (
	seq INTEGER PRIMARY KEY,
	id TEXT NOT NULL UNIQUE,
	task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
	status TEXT NOT NULL CHECK (status IN ('running', 'interrupted', 'review', 'landed', 'stop', 'error', 'abandoned')),
	owner TEXT NOT NULL,
	target TEXT NOT NULL, -- the branch that it lands on
	stop_reason TEXT,
	message TEXT,
	commit_hash TEXT,
	started_at TEXT NOT NULL,
	ended_at TEXT,
	progress TEXT NOT NULL -- where it goes on from, and what it has spent
);
CREATE INDEX runs_by_task ON runs (task_id);
CREATE UNIQUE INDEX runs_running ON runs (task_id) WHERE status = 'running';

CREATE TABLE steps (
	run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
	number INTEGER NOT NULL,
	role TEXT NOT NULL,
	iteration INTEGER NOT NULL,
	criterion TEXT,
	agent TEXT NOT NULL,
	status TEXT NOT NULL CHECK (status IN ('running', 'interrupted', 'ok', 'stop', 'error')),
	outcome TEXT,
	summary TEXT,
	cost_usd REAL DEFAULT 0, -- null when the agent did not report it
	input_tokens INTEGER NOT NULL DEFAULT 0,
	output_tokens INTEGER NOT NULL DEFAULT 0,
	started_at TEXT NOT NULL,
	ended_at TEXT,
	PRIMARY KEY (run_id, number)
);

-- These three belong to the task, and outlive its pruned runs.
CREATE TABLE latest_outputs (
	task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
	role TEXT NOT NULL,
	output TEXT NOT NULL,
	PRIMARY KEY (task_id, role)
);
CREATE TABLE journal_entries (
	seq INTEGER PRIMARY KEY,
	task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
	entry TEXT NOT NULL
);
CREATE INDEX journal_by_task ON journal_entries (task_id);
CREATE TABLE discoveries (
	seq INTEGER PRIMARY KEY,
	task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
	section TEXT NOT NULL,
	text TEXT NOT NULL,
	UNIQUE (task_id, section, text)
);

-- What a Fuel process holds while it lives. The next one clears or takes over what a dead one left.
CREATE TABLE children (mark TEXT PRIMARY KEY, owner TEXT NOT NULL, must_finish INTEGER NOT NULL);
CREATE TABLE landing_lock (owner TEXT NOT NULL);
CREATE TABLE consumes (owner TEXT PRIMARY KEY, spent TEXT NOT NULL);
`;

// Brings stored progress to the shape of run/core/progress.ts. In `planned`, 0 and 1 are the task's title and description.
export const progressOfThirdVersion = `
UPDATE runs SET progress = json_insert(progress,
	'$.needsPlanner', json('false'), '$.heard', NULL, '$.failedBefore', json('[]'), '$.deferred', json('[]'),
	'$.failingOnBase', json('[]'), '$.wasUnproven', json('false'), '$.isCaughtUp', json('false'), '$.baseline', NULL,
	'$.counterexamples', json('[]'), '$.hadGaps', json('false'), '$.refused', NULL, '$.committed', NULL,
	'$.leaks', json('[]'));
UPDATE runs SET progress = json_insert(progress,
	'$.checked.failed', json('[]'), '$.checked.stillFailing', json('[]'), '$.checked.undecided', json('{}'),
	'$.checked.caveats', json('[]'),
	'$.checked.wordings', (SELECT json_group_object(value, iif(value = 'TASK' AND json_valid(progress ->> 'planned'),
		(progress ->> 'planned' ->> 0) || char(10) || (progress ->> 'planned' ->> 1),
		coalesce((SELECT text || iif(c.description = '', '', char(10) || c.description) FROM criteria c JOIN tasks t USING (epic_id)
			WHERE t.id = task_id AND c.key = value), 'The project''s own checks pass')))
		FROM json_each(progress, '$.checked.criteria')),
	'$.checked.evidence', json(iif(progress -> '$.checked.ruling' IS NULL, 'null', json_patch(
		json_object('proof', json_remove(progress -> '$.checked.ruling', '$.judgesDiff'), 'byCommand', json('{}')),
		json_object('unapprovedDiff', progress ->> '$.checked.ruling.judgesDiff')))))
WHERE json_type(progress, '$.checked') = 'object';
UPDATE runs SET progress = json_set(json_insert(progress, '$.delivery.isVerified', json('true')),
	'$.delivery.caveats', json('[]'),
	'$.delivery.met', (SELECT json_group_object(value, progress -> '$.delivery.proof') FROM json_each(progress, '$.delivery.met')))
WHERE json_type(progress, '$.delivery') = 'object';
`;
