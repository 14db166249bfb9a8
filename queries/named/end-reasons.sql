-- How agents' sessions ended, and what we made of their runs.
SELECT end_reason, verdict, count(*) AS runs
FROM runs
WHERE session_id IS NOT NULL
GROUP BY end_reason, verdict
ORDER BY runs DESC, end_reason, verdict;
