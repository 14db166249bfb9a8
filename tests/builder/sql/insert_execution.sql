-- The columns that every ledger has.
INSERT INTO executions (
    id, job_id, source, process_id, pid, process_started_at, status, claimed_at, started_at, finished_at, error
) VALUES (
    :id, :job_id, :source, :process_id, :pid, :process_started_at, :status, :claimed_at, :started_at, :finished_at,
    :error
);
