-- +goose Up
-- What SQL cannot do follows in Go, in a transaction that sets user_version: see internal/store/upgrade.go.

-- A snapshot is now the files that a run read. A run's accepted snapshots are a JSON list.
ALTER TABLE executions ADD COLUMN code TEXT; -- the version that a recorded run was sorted into
ALTER TABLE sweeps ADD COLUMN code TEXT;     -- a hash of its files; of recorded runs, the latest version
ALTER TABLE sweeps ADD COLUMN notified TEXT; -- the ending that its notify command was last run for
ALTER TABLE former_points ADD COLUMN sweep TEXT;
ALTER TABLE former_points ADD COLUMN code TEXT;

-- The files that a sweep's results rest on. Only a sweep of recorded runs has several versions; any other has the empty code.
CREATE TABLE sweep_files (
    sweep  INTEGER NOT NULL REFERENCES sweeps ON DELETE CASCADE,
    code   TEXT NOT NULL,
    path   TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (sweep, code, path)
) STRICT, WITHOUT ROWID;

-- The runs of one task differ only in the code that made them. A run with no row here has its own id as its task.
CREATE TABLE tasks (
    run     INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    task    TEXT NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0 -- the user has asked for another run in its place
) STRICT;
CREATE INDEX tasks_by_task ON tasks (task);

-- The views keep to SQL that DuckDB reads too.
DROP VIEW results;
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
       (SELECT note FROM marks WHERE kind = 'sweep' AND name = s.name) AS sweep_note,
       (SELECT substr(coalesce(e.code,
                               CASE WHEN e.accepted IS NULL AND o.state IN ('done', 'diverged', 'pruned') THEN s.code END,
                               e.snapshot), 1, 10)
        FROM executions e WHERE e.run = o.run AND e.snapshot IS NOT NULL) AS code
FROM sweeps s
JOIN members m ON m.sweep = s.id
JOIN runs x ON x.id = m.run
LEFT JOIN outcomes o ON o.run = x.id
LEFT JOIN theories t ON t.sweep = m.sweep AND t.position = m.position AND t.run = m.run
UNION ALL
SELECT NULL, x.run_id, x.solver, o.state, o.error,
       x.r, x.nu, x.n, x.b, x.T, x.L, x.gamma, x.d, x.noise, x.seed,
       o.excess_risk, x.theoretical_rate, x.theoretical_slope, o.seconds, o.finished_at, f.point, x.params, o.metrics,
       (SELECT tags FROM marks WHERE kind = 'run' AND name = x.run_id),
       (SELECT note FROM marks WHERE kind = 'run' AND name = x.run_id), NULL, NULL,
       (SELECT substr(coalesce(e.code, CASE WHEN e.accepted IS NULL THEN f.code END, e.snapshot), 1, 10)
        FROM executions e WHERE e.run = o.run AND e.snapshot IS NOT NULL)
FROM outcomes o
JOIN runs x ON x.id = o.run
LEFT JOIN former_points f ON f.run = o.run
WHERE NOT EXISTS (SELECT 1 FROM members m WHERE m.run = o.run) AND o.run NOT IN (SELECT run FROM removals);

-- Format 2 stored the content of files that no run had read, and `sweep compact` drops that.
ALTER TABLE contents ADD COLUMN was_read INTEGER NOT NULL DEFAULT 0;

-- What is left to do, in small steps or outside the file, once a removal or a merge has been committed.
CREATE TABLE chores (
    kind TEXT NOT NULL, -- thaw a sweep's frozen copies, or publish a merge's folders
    name TEXT NOT NULL,
    PRIMARY KEY (kind, name)
) STRICT, WITHOUT ROWID;
CREATE TABLE removals (run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE) STRICT;

-- Curves, in the order in which they were reported. The values of one step share a row, up to twelve of them.
CREATE TABLE points (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    sequence INTEGER NOT NULL,
    layout   INTEGER NOT NULL,
    step     ANY NOT NULL,
    v0 REAL, v1 REAL, v2 REAL, v3 REAL, v4 REAL, v5 REAL, v6 REAL, v7 REAL, v8 REAL, v9 REAL, v10 REAL, v11 REAL,
    PRIMARY KEY (run, sequence, layout)
) STRICT, WITHOUT ROWID;

-- Which metric each value of such a row is. The id is a hash of the names, and so the same in every database.
CREATE TABLE layouts (
    id     INTEGER NOT NULL,
    metric TEXT NOT NULL,
    slot   INTEGER NOT NULL,
    PRIMARY KEY (id, metric)
) STRICT, WITHOUT ROWID;

-- The last point of each curve, and its part of the run's checksum.
CREATE TABLE curve_ends (
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    metric TEXT NOT NULL,
    value  REAL,
    sum    INTEGER NOT NULL,
    PRIMARY KEY (run, metric)
) STRICT, WITHOUT ROWID;

DROP VIEW curves;
CREATE VIEW curves AS
SELECT x.run_id, p.step, l.metric,
       CASE l.slot WHEN 0 THEN p.v0 WHEN 1 THEN p.v1 WHEN 2 THEN p.v2 WHEN 3 THEN p.v3 WHEN 4 THEN p.v4 WHEN 5 THEN p.v5
            WHEN 6 THEN p.v6 WHEN 7 THEN p.v7 WHEN 8 THEN p.v8 WHEN 9 THEN p.v9 WHEN 10 THEN p.v10 WHEN 11 THEN p.v11 END AS value,
       p.sequence
FROM points p
JOIN runs x ON x.id = p.run
JOIN layouts l ON l.id = p.layout;

-- A log that is too long for the table logs, which then has its start and its end. Each part is compressed with gzip.
CREATE TABLE log_parts (
    run     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    attempt TEXT NOT NULL,
    part    INTEGER NOT NULL,
    zipped  BLOB NOT NULL,
    UNIQUE (run, attempt, part)
) STRICT;

-- Each name that a run of a user's code has had, by the solver and the command.
CREATE TABLE names (
    family TEXT NOT NULL,
    kind   TEXT NOT NULL, -- param, metric, text or curve
    name   TEXT NOT NULL,
    PRIMARY KEY (family, kind, name)
) STRICT, WITHOUT ROWID;

ALTER TABLE workers ADD COLUMN sweeps TEXT; -- a JSON list of those that it works on, or NULL for all
