-- The tools that fail most, each with its latest error.
WITH calls AS (
    SELECT tool, failed, job_key,
           first_value(tool_calls.error) OVER (PARTITION BY tool ORDER BY failed DESC, run_key DESC, position DESC) AS latest
    FROM tool_calls JOIN runs USING (run_key)
)
SELECT tool, sum(failed) AS failures, count(*) AS calls, round(avg(failed), 3) AS failure_rate,
       count(DISTINCT iif(failed, job_key, NULL)) AS jobs_hit, max(latest) AS latest_error
FROM calls
GROUP BY tool
HAVING failures > 0
ORDER BY failures DESC, tool;
