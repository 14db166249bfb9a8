-- How many runs have each status, and what we made of them.
SELECT status, verdict, count(*) AS runs
FROM runs
GROUP BY status, verdict
ORDER BY runs DESC, status, verdict;
