-- Where the time went: seconds of work by sweep, solver and n.
--
-- A run that two sweeps share was computed once, but counts in both.
-- Optional: --param sweep=NAME.
SELECT sweep, solver, n, count(*) AS runs,
       sum(seconds) AS seconds, max(seconds) AS longest,
       sum(seconds) / sum(sum(seconds)) OVER (PARTITION BY sweep) AS share
FROM results
WHERE seconds IS NOT NULL AND (:sweep IS NULL OR sweep = :sweep)
GROUP BY sweep, solver, n
ORDER BY sweep, solver, n;
