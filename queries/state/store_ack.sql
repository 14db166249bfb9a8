-- Acknowledges a job, in place of any earlier acknowledgement.
INSERT OR REPLACE INTO acks (profile, job_id, acked_at, until, covers_relapses, author) VALUES (?1, ?2, ?3, ?4, ?5, ?6);
