-- The tables of `cronaudit query`, which live in memory for one command. docs/query.md explains each column.
CREATE TABLE jobs (
    job_key INTEGER PRIMARY KEY,
    id TEXT, name TEXT, home TEXT, profile TEXT, kind TEXT, state TEXT, schedule TEXT,
    last_run_at TEXT, last_verdict TEXT, last_message_at TEXT, next_run_at TEXT
);

CREATE TABLE runs (
    run_key INTEGER PRIMARY KEY,
    job_key INTEGER REFERENCES jobs,
    id TEXT, job_id TEXT, job_name TEXT, home TEXT, profile TEXT, kind TEXT,
    execution_id TEXT, session_id TEXT, output_file TEXT, trigger TEXT,
    at TEXT, day TEXT, scheduled_at TEXT, started_at TEXT, finished_at TEXT, duration REAL, lateness REAL,
    status TEXT, end_reason TEXT, delivery_outcome TEXT, error TEXT,
    verdict TEXT, confidence TEXT, keywords TEXT, delivery TEXT, reason TEXT, silent INTEGER, incident_id TEXT,
    model TEXT, input_tokens INTEGER, output_tokens INTEGER, cost REAL,
    tool_calls INTEGER, tool_errors INTEGER, length INTEGER, response TEXT,
    doubtful INTEGER, marked INTEGER
);

CREATE TABLE tool_calls (
    run_key INTEGER REFERENCES runs,
    position INTEGER,
    run_id TEXT, job_id TEXT, job_name TEXT,
    tool TEXT, subject TEXT, role TEXT, outcome TEXT, failed INTEGER, error TEXT, truncated INTEGER, delegated INTEGER,
    PRIMARY KEY (run_key, position)
);

CREATE TABLE findings (
    finding_key INTEGER PRIMARY KEY,
    run_key INTEGER REFERENCES runs,
    run_id TEXT, code TEXT, severity TEXT, confidence TEXT, began_at TEXT, ended_at TEXT,
    open INTEGER, acknowledged INTEGER, cause_id TEXT, message TEXT, evidence TEXT
);

CREATE TABLE finding_jobs (
    finding_key INTEGER REFERENCES findings,
    job_key INTEGER REFERENCES jobs
);

CREATE TABLE incidents (
    incident_key INTEGER PRIMARY KEY,
    id TEXT, cause_id TEXT, class TEXT, code TEXT, began_at TEXT, ended_at TEXT,
    open INTEGER, acknowledged INTEGER, run_count INTEGER, message TEXT
);

CREATE TABLE incident_jobs (
    incident_key INTEGER REFERENCES incidents,
    job_key INTEGER REFERENCES jobs
);
