-- Each job's longest row of runs that succeeded and said nothing.
WITH finished AS (
    SELECT job_key, at, silent, verdict,
           -- Silent runs in a row have seen the same number of other runs.
           sum(NOT silent) OVER (PARTITION BY job_key ORDER BY run_key) AS streak,
           sum(NOT silent) OVER (PARTITION BY job_key) AS last_streak
    FROM runs
    WHERE verdict NOT IN ('running', 'skipped')
), streaks AS (
    SELECT job_key, count(*) AS runs, sum(verdict <> 'quiet') AS not_healthy, min(at) AS first_at, max(at) AS last_at,
           streak = max(last_streak) AS ongoing,
           row_number() OVER (PARTITION BY job_key ORDER BY count(*) DESC, streak DESC) AS place
    FROM finished
    WHERE silent
    GROUP BY job_key, streak
)
SELECT name AS job_name, profile, runs, not_healthy, ongoing, first_at, last_at
FROM streaks JOIN jobs USING (job_key)
WHERE place = 1
ORDER BY runs DESC, job_key;
