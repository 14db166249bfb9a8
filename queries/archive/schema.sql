-- Format 1 of the archive; docs/archive.md describes it.
PRAGMA application_id = 1129464132; -- "CRAD"
PRAGMA user_version = 1;

CREATE TABLE home (
    path TEXT NOT NULL,           -- where the home lay at the last pass
    archived_at INTEGER NOT NULL  -- that pass, in microseconds since 1970
);

-- The jobs that the home has had, by which it is recognised after a move.
CREATE TABLE known_jobs (
    job_id TEXT PRIMARY KEY,
    created_at INTEGER
);

CREATE TABLE records (
    kind TEXT NOT NULL,
    profile TEXT NOT NULL,        -- the profile in whose store it was found
    key TEXT NOT NULL,            -- its natural key in that store
    job_id TEXT,
    at INTEGER NOT NULL,
    progress INTEGER NOT NULL,    -- a later stage of a record has a higher number
    body TEXT NOT NULL,           -- JSON
    UNIQUE (kind, profile, key)
);
CREATE INDEX records_by_time ON records (kind, profile, job_id, at);
