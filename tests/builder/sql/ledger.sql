-- cron/executions.db as 0.19 creates it. Hermes's CHECK on status is left out, so that tests can invent one.
CREATE TABLE executions (
    id TEXT PRIMARY KEY,
    job_id TEXT NOT NULL,
    source TEXT NOT NULL,
    process_id TEXT NOT NULL,
    pid INTEGER NOT NULL,
    process_started_at INTEGER,
    status TEXT NOT NULL,
    claimed_at TEXT NOT NULL,
    started_at TEXT,
    finished_at TEXT,
    error TEXT
);

CREATE INDEX idx_executions_job_claimed ON executions (job_id, claimed_at DESC, id DESC);
CREATE INDEX idx_executions_status_claimed ON executions (status, claimed_at DESC, id DESC);
