-- The setting with the least mean excess risk, for each problem.
--
-- Only settings that learn the same thing compete: less noise, say, would always win.
-- The winner's mean includes its luck; `sweep report best` also measures it on held-out seeds.
-- Optional: --param sweep=NAME.
WITH settings AS (
    SELECT sweep, r, nu, n, b, L, gamma, json_remove(point, '$.seed') AS setting,
           json_array(solver, d, noise, params ->> 'design', params ->> 'data', params ->> 'target') AS problem,
           count(excess_risk) AS runs, avg(excess_risk) AS mean
    FROM results
    WHERE sweep IS NOT NULL AND (:sweep IS NULL OR sweep = :sweep)
    GROUP BY sweep, solver, setting
    HAVING sum(state = 'diverged') = 0 AND mean IS NOT NULL
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY sweep, r, nu, n, problem ORDER BY mean) AS place
    FROM settings
)
SELECT sweep, r, nu, n, b, L, gamma, runs, mean, setting
FROM ranked
WHERE place = 1
ORDER BY sweep, r, nu, n, problem;
