-- The tables that format 1 has gained since its first release. A file gets them at its next write.

-- Where each job stands under the default alert policy.
CREATE TABLE IF NOT EXISTS job_states (
    profile TEXT NOT NULL,
    job_id TEXT NOT NULL,
    state TEXT NOT NULL,        -- JSON
    PRIMARY KEY (profile, job_id)
);

-- What `alert` remembers besides: its latest messages, the scheduler's state, and what keeps it from seeing.
CREATE TABLE IF NOT EXISTS calls (
    scope TEXT PRIMARY KEY,     -- the call's --profile and --job; empty for the whole home
    memory TEXT NOT NULL        -- JSON
);

-- The jobs whose trouble has been acknowledged with `ack`.
CREATE TABLE IF NOT EXISTS acks (
    profile TEXT NOT NULL,
    job_id TEXT NOT NULL,
    acked_at INTEGER NOT NULL,
    until INTEGER NOT NULL,
    covers_relapses INTEGER NOT NULL,   -- 1 if the job kept failing, so that a good run does not end it
    author TEXT NOT NULL,               -- user or agent
    PRIMARY KEY (profile, job_id)
);
