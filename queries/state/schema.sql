-- Format 1 of the state file; docs/archive.md describes it. Times are microseconds since 1970.
PRAGMA application_id = 1129468756; -- "CRST"
PRAGMA user_version = 1;

CREATE TABLE home (
    path TEXT NOT NULL  -- where the home lay at the last write
);

-- The jobs that the home has had, by which it is recognised after a move.
CREATE TABLE known_jobs (
    job_id TEXT PRIMARY KEY,
    created_at INTEGER
);

-- The user's word on a run. Pruning changes which id a run goes by, so all of them are kept.
CREATE TABLE marks (
    profile TEXT NOT NULL,
    job_id TEXT NOT NULL,
    job_name TEXT NOT NULL,
    began_at INTEGER NOT NULL,
    ended_at INTEGER NOT NULL,
    run_id TEXT NOT NULL,
    execution_id TEXT,
    session_id TEXT,
    output_file TEXT,
    verdict TEXT NOT NULL,      -- ok, quiet, degraded or silent_success
    note TEXT,                  -- a model's is its quote from the run
    author TEXT NOT NULL,       -- user, agent or model
    marked_at INTEGER NOT NULL
);

-- How far `alert` has followed each rule on each job.
CREATE TABLE watches (
    rule TEXT NOT NULL,         -- its name, metric and group_by
    profile TEXT NOT NULL,
    job_id TEXT NOT NULL,
    asked_at INTEGER NOT NULL,  -- the present of the last call
    memory TEXT NOT NULL,       -- JSON
    PRIMARY KEY (rule, profile, job_id)
);

-- The incidents and damaged stores that 0.2.0 had told of. The next call of `alert` takes them over.
CREATE TABLE troubles (
    kind TEXT NOT NULL,         -- incident or store
    key TEXT NOT NULL,          -- a cause_id, or a store's path
    jobs TEXT NOT NULL,         -- JSON: a list of [profile, job_id]
    since INTEGER NOT NULL,
    last_notice INTEGER NOT NULL
);
