-- +goose Up
-- No table of format 1 changes its columns, so a worker of format 1 that has the file open can finish its work.

-- The theory of a sweep's point, where it differs from that which its run was first planned with.
CREATE TABLE theories (
    sweep    INTEGER NOT NULL REFERENCES sweeps ON DELETE CASCADE,
    position INTEGER NOT NULL,
    run      INTEGER NOT NULL,
    setup    INTEGER NOT NULL REFERENCES setups, -- for what to fit, and the caveats
    slope    REAL,
    rate     REAL,
    PRIMARY KEY (sweep, position, run)
) STRICT, WITHOUT ROWID;

-- A hash of each outcome with its curve.
CREATE TABLE checksums (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    sum INTEGER NOT NULL
) STRICT;

-- In a shard, a hash of its points and settings.
CREATE TABLE seal (sum TEXT NOT NULL) STRICT;

-- One row, which tells a file that has lost its log, or met that of another copy.
CREATE TABLE log_mark (
    lineage    TEXT NOT NULL,
    generation INTEGER NOT NULL,
    filed      INTEGER NOT NULL,
    raised     INTEGER NOT NULL
) STRICT;
INSERT INTO log_mark VALUES (hex(randomblob(8)), 0, 0, 0);

CREATE INDEX sweeps_by_order ON sweeps (plan_order);

-- The content of source and configuration files, and the files of each snapshot.
CREATE TABLE contents (
    digest  TEXT PRIMARY KEY,
    content BLOB NOT NULL
) STRICT;

CREATE TABLE snapshots (
    id     TEXT NOT NULL,
    path   TEXT NOT NULL, -- from the spec's folder
    digest TEXT NOT NULL,
    PRIMARY KEY (id, path)
) STRICT, WITHOUT ROWID;

-- Files that runs wrote into a project, as they left them.
CREATE TABLE written (
    dir    TEXT NOT NULL,
    path   TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (dir, path)
) STRICT, WITHOUT ROWID;

-- How the latest attempt at a run of a user's code was made.
CREATE TABLE executions (
    run      INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    snapshot TEXT,
    accepted TEXT, -- a later snapshot that the user declared to give the same
    command  TEXT,
    warnings TEXT  -- one on each line
) STRICT;
CREATE INDEX executions_with_warnings ON executions (run) WHERE warnings IS NOT NULL;

-- Results that were computed again under other code.
CREATE TABLE superseded (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    attempt  TEXT NOT NULL,
    snapshot TEXT,
    metrics  TEXT NOT NULL,
    UNIQUE (run, attempt)
) STRICT;

-- Where a finished run lay before its sweep's grid changed.
CREATE TABLE former_points (
    run   INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    point TEXT NOT NULL
) STRICT;

-- Attempts that a user has asked to end.
CREATE TABLE stops (attempt TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- What users say of runs and sweeps.
CREATE TABLE marks (
    kind TEXT NOT NULL, -- run or sweep
    name TEXT NOT NULL, -- the run's id, or the sweep's name
    tags TEXT,          -- a JSON list
    note TEXT,
    PRIMARY KEY (kind, name)
) STRICT, WITHOUT ROWID;

DROP VIEW results;
DROP VIEW curves;

-- The index of run ids gets a name, so that a large plan can drop it and build it again by sorting.
CREATE TABLE new_runs (
    id     INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL,
    solver TEXT NOT NULL,
    setup  INTEGER NOT NULL REFERENCES setups,
    plan   INTEGER NOT NULL REFERENCES plans, -- the first that asked for it
    cost   REAL NOT NULL,
    -- Copies from params, for fast queries. ANY, since a user's program may have a b of 0.9.
    r REAL, nu REAL, n ANY, b ANY, T ANY, L ANY, gamma REAL, d ANY, noise REAL, seed ANY,
    theoretical_slope REAL,
    theoretical_rate  REAL,
    failures INTEGER NOT NULL DEFAULT 0, -- counted against retries
    losses   INTEGER NOT NULL DEFAULT 0, -- workers that died while they held it
    params   TEXT NOT NULL
) STRICT;
INSERT INTO new_runs SELECT * FROM runs;
DROP TABLE runs;
ALTER TABLE new_runs RENAME TO runs;
CREATE UNIQUE INDEX runs_by_id ON runs (run_id);

-- An outcome may now also be pruned, stopped or lost, and an imported one may lack its times.
ALTER TABLE outcomes RENAME TO old_outcomes;
CREATE TABLE outcomes (
    run         INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    state       TEXT NOT NULL,
    excess_risk REAL CHECK (excess_risk IS NULL OR state = 'done'),
    seconds     REAL,
    finished_at TEXT,
    attempt     TEXT NOT NULL,
    error       TEXT,
    metrics     TEXT NOT NULL
) STRICT;
INSERT INTO outcomes SELECT * FROM old_outcomes;
DROP TABLE old_outcomes;
CREATE INDEX outcomes_not_done ON outcomes (state) WHERE state <> 'done';

-- The views keep to SQL that DuckDB reads too.
CREATE VIEW results AS
SELECT s.name AS sweep, x.run_id, x.solver,
       coalesce(o.state, CASE WHEN x.id IN (SELECT run FROM claims) THEN 'running' ELSE 'pending' END) AS state, o.error,
       x.r, x.nu, x.n, x.b, x.T, x.L, x.gamma, x.d, x.noise, x.seed, o.excess_risk,
       CASE WHEN t.run IS NULL THEN x.theoretical_rate ELSE t.rate END AS theoretical_rate,
       CASE WHEN t.run IS NULL THEN x.theoretical_slope ELSE t.slope END AS theoretical_slope,
       o.seconds, o.finished_at, m.point, x.params, o.metrics,
       (SELECT tags FROM marks WHERE kind = 'run' AND name = x.run_id) AS tags,
       (SELECT note FROM marks WHERE kind = 'run' AND name = x.run_id) AS note,
       (SELECT tags FROM marks WHERE kind = 'sweep' AND name = s.name) AS sweep_tags,
       (SELECT note FROM marks WHERE kind = 'sweep' AND name = s.name) AS sweep_note
FROM sweeps s
JOIN members m ON m.sweep = s.id
JOIN runs x ON x.id = m.run
LEFT JOIN outcomes o ON o.run = x.id
LEFT JOIN theories t ON t.sweep = m.sweep AND t.position = m.position AND t.run = m.run
UNION ALL
SELECT NULL, x.run_id, x.solver, o.state, o.error,
       x.r, x.nu, x.n, x.b, x.T, x.L, x.gamma, x.d, x.noise, x.seed,
       o.excess_risk, x.theoretical_rate, x.theoretical_slope, o.seconds, o.finished_at,
       (SELECT point FROM former_points WHERE run = x.id), x.params, o.metrics,
       (SELECT tags FROM marks WHERE kind = 'run' AND name = x.run_id),
       (SELECT note FROM marks WHERE kind = 'run' AND name = x.run_id), NULL, NULL
FROM outcomes o
JOIN runs x ON x.id = o.run
WHERE NOT EXISTS (SELECT 1 FROM members m WHERE m.run = o.run);

CREATE VIEW curves AS
SELECT x.run_id, c.step, c.metric, c.value
FROM checkpoints c
JOIN runs x ON x.id = c.run;

-- Each try at a run, with the one that is going on.
CREATE VIEW run_attempts AS
SELECT x.run_id, row_number() OVER (PARTITION BY x.run_id ORDER BY a.started_at) AS attempt,
       a.ending, a.error, a.started_at, a.finished_at, w.host, w.pid,
       (SELECT log FROM logs l WHERE l.run = a.run AND l.attempt = a.id) AS log
FROM (SELECT run, id, worker, ending, error, started_at, finished_at FROM attempts
      UNION ALL SELECT run, attempt, worker, 'running', NULL, started_at, NULL FROM claims) a
JOIN runs x ON x.id = a.run
JOIN workers w ON w.id = a.worker;

-- Each axis and parameter of each run, under its own name and letter case.
CREATE VIEW parameters AS
SELECT sweep, run_id, p.key AS name, p.value FROM results, json_each(point) p
UNION ALL
SELECT sweep, run_id, p.key, p.value FROM results, json_each(params) p
WHERE p.key NOT IN (SELECT axis.key FROM json_each(point) axis);

PRAGMA user_version = 2;
