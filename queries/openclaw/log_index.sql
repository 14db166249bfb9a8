-- The job and the start of each run in an early database.
SELECT
    rowid,
    job_id,
    run_at_ms, -- optional
    ts
FROM cron_run_logs;
