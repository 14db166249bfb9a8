-- A stretch of runs in a late database, with the columns that stand in for keys which the JSON lacks.
-- log_rows.sql has the same order.
SELECT
    rowid,
    source_id,
    detail_json,
    coalesce(ended_at, last_event_at, created_at),
    coalesce(started_at, created_at),
    NULL,
    status,
    error,
    terminal_summary,
    NULL,
    child_session_key,
    NULL,
    NULL,
    NULL,
    label
FROM task_runs
WHERE rowid BETWEEN ?1 AND ?2;
