-- The days on which each job had something to say. A reader needs the last one for a job that has been silent for long,
-- and would otherwise go through all its records. The table is true only while `scrubbed` names this release, so the
-- scrub that follows this statement fills it.
CREATE TABLE message_days (
    profile TEXT NOT NULL,
    job_id TEXT NOT NULL,
    is_a_report INTEGER NOT NULL,  -- 1 for a successful run that was not silent, 0 for the notice of a failure
    day INTEGER NOT NULL,          -- since 1970, in UTC
    first_at INTEGER NOT NULL,     -- the day's first such message
    last_at INTEGER NOT NULL,      -- and its last
    PRIMARY KEY (profile, job_id, is_a_report, day)
) WITHOUT ROWID;
DELETE FROM scrubbed;
