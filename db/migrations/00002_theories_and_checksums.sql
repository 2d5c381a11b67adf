-- +goose Up
-- This format only adds tables, so a worker of format 1 that has the file open can finish its work.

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

-- The views keep to SQL that DuckDB reads too.
DROP VIEW results;
CREATE VIEW results AS
SELECT s.name AS sweep, x.run_id, x.solver,
       coalesce(o.state, CASE WHEN x.id IN (SELECT run FROM claims) THEN 'running' ELSE 'pending' END) AS state, o.error,
       x.r, x.nu, x.n, x.b, x.T, x.L, x.gamma, x.d, x.noise, x.seed, o.excess_risk,
       CASE WHEN t.run IS NULL THEN x.theoretical_rate ELSE t.rate END AS theoretical_rate,
       CASE WHEN t.run IS NULL THEN x.theoretical_slope ELSE t.slope END AS theoretical_slope,
       o.seconds, o.finished_at, m.point, x.params, o.metrics
FROM sweeps s
JOIN members m ON m.sweep = s.id
JOIN runs x ON x.id = m.run
LEFT JOIN outcomes o ON o.run = x.id
LEFT JOIN theories t ON t.sweep = m.sweep AND t.position = m.position AND t.run = m.run
UNION ALL
SELECT NULL, x.run_id, x.solver, o.state, o.error,
       x.r, x.nu, x.n, x.b, x.T, x.L, x.gamma, x.d, x.noise, x.seed,
       o.excess_risk, x.theoretical_rate, x.theoretical_slope, o.seconds, o.finished_at,
       NULL, x.params, o.metrics
FROM outcomes o
JOIN runs x ON x.id = o.run
WHERE NOT EXISTS (SELECT 1 FROM members m WHERE m.run = o.run);

PRAGMA user_version = 2;
