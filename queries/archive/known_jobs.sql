-- The jobs by which the home is recognised.
SELECT job_id, created_at FROM known_jobs;
