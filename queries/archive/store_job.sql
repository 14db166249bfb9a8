-- Remembers a job of the home.
INSERT INTO known_jobs (job_id, created_at) VALUES (?1, ?2)
ON CONFLICT DO UPDATE SET created_at = coalesce(excluded.created_at, created_at);
