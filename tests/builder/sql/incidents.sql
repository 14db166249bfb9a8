-- One row per job and error signature. Hermes creates the table at the first failure.
CREATE TABLE cron_incidents (
    id TEXT PRIMARY KEY,
    job_id TEXT NOT NULL,
    error_sig TEXT NOT NULL,
    state TEXT NOT NULL,
    failure_type TEXT NOT NULL,
    first_seen_at TEXT NOT NULL,
    last_seen_at TEXT NOT NULL,
    acked_at TEXT,
    alerted_at TEXT,
    closed_at TEXT,
    error TEXT,
    output_file TEXT
);
