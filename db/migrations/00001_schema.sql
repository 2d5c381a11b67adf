-- +goose Up
-- Times are UTC in ISO 8601. The views must work in SQLite 3.40.

-- A spec as it was planned, and where. The token is a hash of the other columns.
CREATE TABLE plans (
    id         INTEGER PRIMARY KEY,
    token      TEXT NOT NULL UNIQUE,
    spec_text  TEXT NOT NULL,
    spec_path  TEXT NOT NULL,
    words      TEXT NOT NULL, -- JSON: what the command line added
    git_commit TEXT NOT NULL,
    version    TEXT NOT NULL,
    host       TEXT NOT NULL
) STRICT;

CREATE TABLE sweeps (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    name          TEXT NOT NULL UNIQUE,
    plan          INTEGER NOT NULL REFERENCES plans,
    holder        TEXT NOT NULL, -- the spec's path from the database's folder
    grid          TEXT NOT NULL, -- a hash of its points
    settings      TEXT NOT NULL, -- JSON: axes, reports, priority, timeout, retries, precision
    points        INTEGER NOT NULL,
    partial       INTEGER NOT NULL, -- it holds only a shard of its grid
    planned_at    TEXT NOT NULL,
    plan_order    INTEGER NOT NULL,
    cancelled     INTEGER NOT NULL DEFAULT 0,
    spent_seconds REAL NOT NULL DEFAULT 0, -- with spent_cost, turns cost into time left
    spent_cost    REAL NOT NULL DEFAULT 0
) STRICT;

-- What many runs share, as JSON: the solver's version, the spec's folder, command, inputs and caveats.
CREATE TABLE setups (
    id   INTEGER PRIMARY KEY,
    body TEXT NOT NULL UNIQUE
) STRICT;

-- A resolved task. Its state lies elsewhere: finished with an outcome, running with a claim, or pending.
CREATE TABLE runs (
    id     INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL UNIQUE,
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

-- The grid points of each sweep. Several points may resolve to one run.
CREATE TABLE members (
    sweep    INTEGER NOT NULL REFERENCES sweeps ON DELETE CASCADE,
    position INTEGER NOT NULL,
    run      INTEGER NOT NULL REFERENCES runs,
    point    TEXT NOT NULL,
    PRIMARY KEY (sweep, position, run)
) STRICT, WITHOUT ROWID;
CREATE INDEX members_by_run ON members (run);

-- The unfinished runs of each sweep that are not on a cluster.
CREATE TABLE queue (
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    sweep  INTEGER NOT NULL REFERENCES sweeps ON DELETE CASCADE,
    cost   REAL NOT NULL,
    points INTEGER NOT NULL,
    PRIMARY KEY (run, sweep)
) STRICT, WITHOUT ROWID;
CREATE INDEX queue_by_cost ON queue (sweep, cost DESC, run, points);

CREATE TABLE workers (
    id         TEXT PRIMARY KEY,
    host       TEXT NOT NULL,
    pid        INTEGER NOT NULL,
    version    TEXT NOT NULL,
    platform   TEXT NOT NULL,
    slots      INTEGER NOT NULL,
    started_at TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The attempt that may finish a run. Any other attempt's result is discarded.
CREATE TABLE claims (
    run        INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    attempt    TEXT NOT NULL,
    worker     TEXT NOT NULL REFERENCES workers,
    started_at TEXT NOT NULL
) STRICT;

CREATE TABLE attempts (
    run         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    id          TEXT NOT NULL,
    worker      TEXT NOT NULL REFERENCES workers,
    ending      TEXT NOT NULL, -- done, diverged, failed, interrupted or lost
    kernel      TEXT,
    started_at  TEXT NOT NULL,
    finished_at TEXT NOT NULL,
    error       TEXT,
    PRIMARY KEY (run, id)
) STRICT, WITHOUT ROWID;

-- Apart from attempts, since long rows bloat a table without rowids and slow every search of it.
CREATE TABLE logs (
    run     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    attempt TEXT NOT NULL,
    log     TEXT NOT NULL,
    UNIQUE (run, attempt)
) STRICT;

-- The one accepted result of a run.
CREATE TABLE outcomes (
    run         INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    state       TEXT NOT NULL CHECK (state = 'done' OR state = 'diverged' OR state = 'failed'),
    excess_risk REAL CHECK (excess_risk IS NULL OR state = 'done'),
    seconds     REAL NOT NULL,
    finished_at TEXT NOT NULL,
    attempt     TEXT NOT NULL,
    error       TEXT,
    metrics     TEXT NOT NULL
) STRICT;
CREATE INDEX outcomes_not_done ON outcomes (state) WHERE state <> 'done';

CREATE TABLE checkpoints (
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    metric TEXT NOT NULL,
    step   ANY NOT NULL,
    value  REAL,
    PRIMARY KEY (run, metric, step)
) STRICT, WITHOUT ROWID;

-- A Slurm job array that has not been wholly collected.
CREATE TABLE jobs (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    sweep        INTEGER NOT NULL REFERENCES sweeps ON DELETE CASCADE,
    dir          TEXT NOT NULL,
    owner        TEXT NOT NULL,
    slurm_id     TEXT NOT NULL DEFAULT '', -- as sbatch printed it
    submitted_at TEXT NOT NULL
) STRICT;

CREATE TABLE submitted (
    run  INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    job  INTEGER NOT NULL REFERENCES jobs,
    task INTEGER NOT NULL
) STRICT;
CREATE INDEX submitted_by_task ON submitted (job, task);

CREATE VIEW results AS
SELECT s.name AS sweep, x.run_id, x.solver,
       coalesce(o.state, iif(x.id IN (SELECT run FROM claims), 'running', 'pending')) AS state, o.error,
       x.r, x.nu, x.n, x.b, x.T, x.L, x.gamma, x.d, x.noise, x.seed,
       o.excess_risk, x.theoretical_rate, x.theoretical_slope, o.seconds, o.finished_at,
       m.point, x.params, o.metrics
FROM sweeps s
JOIN members m ON m.sweep = s.id
JOIN runs x ON x.id = m.run
LEFT JOIN outcomes o ON o.run = x.id
UNION ALL
SELECT NULL, x.run_id, x.solver, o.state, o.error,
       x.r, x.nu, x.n, x.b, x.T, x.L, x.gamma, x.d, x.noise, x.seed,
       o.excess_risk, x.theoretical_rate, x.theoretical_slope, o.seconds, o.finished_at,
       NULL, x.params, o.metrics
FROM outcomes o
JOIN runs x ON x.id = o.run
WHERE NOT EXISTS (SELECT 1 FROM members m WHERE m.run = o.run);

CREATE VIEW curves AS
SELECT x.run_id, c.step, c.metric, c.value
FROM checkpoints c
JOIN runs x ON x.id = c.run;

PRAGMA user_version = 1;
