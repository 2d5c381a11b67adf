-- Each error with its count, and one run to give to `sweep show`.
--
-- Optional: --param sweep=NAME.
-- With min(), SQLite takes the bare column point from the same row as the run id.
SELECT sweep, count(*) AS runs, min(run_id) AS example, point, error
FROM results
WHERE state = 'failed' AND (:sweep IS NULL OR sweep = :sweep)
GROUP BY sweep, error
ORDER BY runs DESC, sweep, error;
