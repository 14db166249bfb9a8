-- A stretch of ledger rows. A column marked optional reads as NULL in an era that lacks it.
-- The last column of the table comes first, so that SQLite decodes a row's header in one go.
SELECT
    scheduled_instant, -- optional
    error,
    id,
    job_id,
    claimed_at,
    started_at,
    finished_at,
    source, -- optional
    delivery_outcome, -- optional
    status
FROM executions
WHERE rowid BETWEEN ?1 AND ?2;
