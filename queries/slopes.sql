-- Measured slopes of log excess risk against log n, beside theory.
--
-- These are the slopes of `sweep report rates` for a grid in which n is an axis of its own.
-- Optional: --param sweep=NAME (in the sqlite3 shell: .param set :sweep NAME).
WITH means AS (
    -- A setting is a grid point less its seed and n. Average the risk first, and take logs after.
    SELECT sweep, json_remove(point, '$.seed', '$.n') AS setting, n,
           avg(excess_risk) AS risk, max(theoretical_slope) AS theory
    FROM results
    WHERE sweep IS NOT NULL AND (:sweep IS NULL OR sweep = :sweep)
    GROUP BY sweep, setting, n
    -- The mean of the runs that did not diverge would be biased.
    HAVING sum(state = 'diverged') = 0 AND risk > 0
), logs AS (
    SELECT sweep, setting, theory, ln(risk) AS y,
           ln(n) - avg(ln(n)) OVER (PARTITION BY sweep, setting) AS x
    FROM means
)
SELECT sweep, setting, count(*) AS points, sum(x * y) / sum(x * x) AS slope, max(theory) AS theory
FROM logs
GROUP BY sweep, setting
HAVING count(*) >= 3
ORDER BY sweep, setting;
