-- An incident in its present state.
INSERT INTO cron_incidents (
    id, job_id, error_sig, state, failure_type, first_seen_at, last_seen_at, alerted_at, closed_at, error,
    output_file
) VALUES (
    :id, :job_id, :error_sig, :state, :failure_type, :first_seen_at, :last_seen_at, :alerted_at, :closed_at, :error,
    :output_file
);
