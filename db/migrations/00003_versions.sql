-- +goose Up
-- What SQL cannot do follows in Go, in a transaction that sets user_version: see internal/store/upgrade.go.

DROP VIEW parameters;
DROP VIEW results;
DROP VIEW curves;
DROP VIEW run_attempts;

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

-- The text that the JSON of many rows has in common, with holes for printf. The id is a hash of it. See internal/store/stencils.go.
-- A row that names no stencil has its whole JSON as its own.
CREATE TABLE stencils (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL
) STRICT;
ALTER TABLE runs RENAME COLUMN params TO own_params;
ALTER TABLE runs ADD COLUMN params_stencil INTEGER REFERENCES stencils;
ALTER TABLE members RENAME COLUMN point TO own_point;
ALTER TABLE members ADD COLUMN point_stencil INTEGER REFERENCES stencils;
ALTER TABLE outcomes RENAME COLUMN metrics TO own_metrics;
ALTER TABLE outcomes ADD COLUMN metrics_stencil INTEGER REFERENCES stencils;
ALTER TABLE outcomes ADD COLUMN m1 TEXT;
ALTER TABLE outcomes ADD COLUMN m2 TEXT;
ALTER TABLE outcomes ADD COLUMN m3 TEXT;
ALTER TABLE outcomes ADD COLUMN m4 TEXT;
ALTER TABLE outcomes ADD COLUMN m5 TEXT;
ALTER TABLE outcomes ADD COLUMN m6 TEXT;
ALTER TABLE outcomes ADD COLUMN m7 TEXT;
ALTER TABLE outcomes ADD COLUMN m8 TEXT;

-- An outcome that names a worker is also the record of the attempt that made it.
ALTER TABLE outcomes ADD COLUMN worker TEXT REFERENCES workers;
ALTER TABLE outcomes ADD COLUMN kernel TEXT;
ALTER TABLE outcomes ADD COLUMN start_suffix TEXT; -- of started_at, from where it differs from finished_at
ALTER TABLE attempts RENAME TO other_attempts;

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

CREATE VIEW attempts AS
SELECT run, attempt AS id, worker, state AS ending, kernel,
       substr(finished_at, 1, length(finished_at) - length(start_suffix)) || start_suffix AS started_at, finished_at, error
FROM outcomes WHERE worker IS NOT NULL
UNION ALL
SELECT * FROM other_attempts a
WHERE NOT EXISTS (SELECT 1 FROM outcomes o WHERE o.run = a.run AND o.attempt = a.id AND o.worker IS NOT NULL);

CREATE VIEW run_attempts AS
SELECT x.run_id, row_number() OVER (PARTITION BY x.run_id ORDER BY a.started_at) AS attempt,
       a.ending, a.error, a.started_at, a.finished_at, w.host, w.pid,
       (SELECT log FROM logs l WHERE l.run = a.run AND l.attempt = a.id) AS log
FROM (SELECT run, id, worker, ending, error, started_at, finished_at FROM attempts
      UNION ALL SELECT run, attempt, worker, 'running', NULL, started_at, NULL FROM claims) a
JOIN runs x ON x.id = a.run
JOIN workers w ON w.id = a.worker;

-- The views keep to SQL that DuckDB reads too. Its printf needs the casts.
CREATE VIEW results AS
SELECT s.name AS sweep, x.run_id, x.solver,
       coalesce(o.state, CASE WHEN x.id IN (SELECT run FROM claims) THEN 'running' ELSE 'pending' END) AS state, o.error,
       x.r, x.nu, x.n, x.b, x.T, x.L, x.gamma, x.d, x.noise, x.seed, o.excess_risk,
       CASE WHEN t.run IS NULL THEN x.theoretical_rate ELSE t.rate END AS theoretical_rate,
       CASE WHEN t.run IS NULL THEN x.theoretical_slope ELSE t.slope END AS theoretical_slope,
       o.seconds, o.finished_at,
       CASE WHEN m.point_stencil IS NULL THEN m.own_point
            ELSE printf((SELECT text FROM stencils WHERE id = m.point_stencil), m.own_point) END AS point,
       CASE WHEN x.params_stencil IS NULL THEN x.own_params
            ELSE printf((SELECT text FROM stencils WHERE id = x.params_stencil),
                       coalesce(CAST(CAST(x.L AS BIGINT) AS TEXT), ''), coalesce(CAST(CAST(x.T AS BIGINT) AS TEXT), ''),
                       coalesce(CAST(CAST(x.b AS BIGINT) AS TEXT), ''), coalesce(CAST(CAST(x.d AS BIGINT) AS TEXT), ''), x.own_params,
                       coalesce(CAST(CAST(x.n AS BIGINT) AS TEXT), ''), coalesce(CAST(CAST(x.seed AS BIGINT) AS TEXT), '')) END AS params,
       CASE WHEN o.metrics_stencil IS NULL THEN o.own_metrics
            ELSE printf((SELECT text FROM stencils WHERE id = o.metrics_stencil),
                       o.m1, o.m2, o.m3, o.m4, o.m5, o.m6, o.m7, o.m8, o.own_metrics) END AS metrics,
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
       o.excess_risk, x.theoretical_rate, x.theoretical_slope, o.seconds, o.finished_at, f.point,
       CASE WHEN x.params_stencil IS NULL THEN x.own_params
            ELSE printf((SELECT text FROM stencils WHERE id = x.params_stencil),
                       coalesce(CAST(CAST(x.L AS BIGINT) AS TEXT), ''), coalesce(CAST(CAST(x.T AS BIGINT) AS TEXT), ''),
                       coalesce(CAST(CAST(x.b AS BIGINT) AS TEXT), ''), coalesce(CAST(CAST(x.d AS BIGINT) AS TEXT), ''), x.own_params,
                       coalesce(CAST(CAST(x.n AS BIGINT) AS TEXT), ''), coalesce(CAST(CAST(x.seed AS BIGINT) AS TEXT), '')) END,
       CASE WHEN o.metrics_stencil IS NULL THEN o.own_metrics
            ELSE printf((SELECT text FROM stencils WHERE id = o.metrics_stencil),
                       o.m1, o.m2, o.m3, o.m4, o.m5, o.m6, o.m7, o.m8, o.own_metrics) END,
       (SELECT tags FROM marks WHERE kind = 'run' AND name = x.run_id),
       (SELECT note FROM marks WHERE kind = 'run' AND name = x.run_id), NULL, NULL,
       (SELECT substr(coalesce(e.code, CASE WHEN e.accepted IS NULL THEN f.code END, e.snapshot), 1, 10)
        FROM executions e WHERE e.run = o.run AND e.snapshot IS NOT NULL)
FROM outcomes o
JOIN runs x ON x.id = o.run
LEFT JOIN former_points f ON f.run = o.run
WHERE NOT EXISTS (SELECT 1 FROM members m WHERE m.run = o.run) AND o.run NOT IN (SELECT run FROM removals);

-- Each axis and parameter of each run, under its own name and letter case.
CREATE VIEW parameters AS
SELECT sweep, run_id, p.key AS name, p.value FROM results, json_each(point) p
UNION ALL
SELECT sweep, run_id, p.key, p.value FROM results, json_each(params) p
WHERE p.key NOT IN (SELECT axis.key FROM json_each(point) axis);

CREATE VIEW curves AS
SELECT x.run_id, p.step, l.metric,
       CASE l.slot WHEN 0 THEN p.v0 WHEN 1 THEN p.v1 WHEN 2 THEN p.v2 WHEN 3 THEN p.v3 WHEN 4 THEN p.v4 WHEN 5 THEN p.v5
            WHEN 6 THEN p.v6 WHEN 7 THEN p.v7 WHEN 8 THEN p.v8 WHEN 9 THEN p.v9 WHEN 10 THEN p.v10 WHEN 11 THEN p.v11 END AS value,
       p.sequence
FROM points p
JOIN runs x ON x.id = p.run
JOIN layouts l ON l.id = p.layout;
