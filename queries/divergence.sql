-- The share of finished runs that diverged, by step size and batch size.
--
-- Optional: --param sweep=NAME.
-- A comparison is 1 or 0, so its sum is a count and its mean a share.
SELECT sweep, gamma, b, count(*) AS runs,
       sum(state = 'diverged') AS diverged, avg(state = 'diverged') AS share
FROM results
WHERE state IN ('done', 'diverged') AND gamma IS NOT NULL AND (:sweep IS NULL OR sweep = :sweep)
GROUP BY sweep, gamma, b
ORDER BY sweep, gamma, b;
