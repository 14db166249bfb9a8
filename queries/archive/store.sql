-- Adds a record, or replaces an earlier stage of it.
INSERT INTO records (kind, profile, key, job_id, at, progress, body)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
ON CONFLICT (kind, profile, key) DO UPDATE
SET job_id = excluded.job_id, at = excluded.at, progress = excluded.progress, body = excluded.body;
