-- cron/deliveries.db: one row per send, whose payload is blanked once it is settled.
CREATE TABLE deliveries (
    execution_id TEXT PRIMARY KEY,
    job_json TEXT NOT NULL,
    content TEXT NOT NULL,
    for_failure INTEGER NOT NULL,
    status TEXT NOT NULL,
    owner_process_id TEXT,
    owner_pid INTEGER,
    owner_started_at INTEGER,
    created_at TEXT NOT NULL,
    finished_at TEXT,
    error TEXT
);

-- What is left of a send beyond the newest 1,000.
CREATE TABLE delivery_tombstones (
    execution_id TEXT PRIMARY KEY,
    terminal_status TEXT NOT NULL,
    finished_at TEXT
);
