-- The jobs that cost most, in US dollars and in tokens.
WITH spent AS (
    SELECT job_key, cost, coalesce(input_tokens + output_tokens, input_tokens, output_tokens) AS tokens FROM runs
)
SELECT name AS job_name, profile, count(*) AS runs, round(sum(cost), 4) AS cost, sum(tokens) AS tokens,
       CAST(round(avg(tokens)) AS INTEGER) AS tokens_per_run
FROM spent JOIN jobs USING (job_key)
WHERE cost IS NOT NULL OR tokens IS NOT NULL
GROUP BY job_key
ORDER BY sum(cost) DESC, sum(tokens) DESC, job_key;
