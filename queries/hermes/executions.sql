-- A stretch of ledger rows. A column marked optional reads as NULL in an era that lacks it.
SELECT
    id,
    job_id,
    claimed_at,
    started_at,
    finished_at,
    error,
    source, -- optional
    delivery_outcome, -- optional
    scheduled_instant, -- optional
    status
FROM executions
WHERE rowid BETWEEN ?1 AND ?2;
