-- How far each sweep has come.
--
-- SQL cannot see processes: the runs of a killed worker show as running until the next `sweep resume`.
-- Optional: --param sweep=NAME.
SELECT sweep, count(*) AS total,
       sum(state = 'pending') AS pending, sum(state = 'running') AS running, sum(state = 'done') AS done,
       sum(state = 'diverged') AS diverged, sum(state = 'failed') AS failed,
       max(finished_at) AS last_finished_at
FROM results
WHERE sweep IS NOT NULL AND (:sweep IS NULL OR sweep = :sweep)
GROUP BY sweep
ORDER BY sweep;
