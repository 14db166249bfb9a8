-- A stretch of runs in an early database. An upgraded row's JSON can be empty, and the columns then stand in.
-- tasks.sql has the same order.
SELECT
    rowid,
    job_id,
    entry_json,
    ts,
    run_at_ms, -- optional
    duration_ms, -- optional
    status, -- optional
    error, -- optional
    summary, -- optional
    session_id, -- optional
    session_key, -- optional
    next_run_at_ms, -- optional
    delivery_status, -- optional
    delivery_error, -- optional
    NULL
FROM cron_run_logs
WHERE rowid BETWEEN ?1 AND ?2;
