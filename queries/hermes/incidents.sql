-- Hermes's own incidents: one row for each job and error.
SELECT
    id,
    job_id,
    state,
    first_seen_at,
    output_file, -- optional
    error, -- optional
    last_seen_at
FROM cron_incidents;
