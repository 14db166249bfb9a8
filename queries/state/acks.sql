-- Every acknowledged job.
SELECT rowid, profile, job_id, acked_at, until, covers_relapses, author FROM acks ORDER BY acked_at;
