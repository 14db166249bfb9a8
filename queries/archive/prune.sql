-- Forgets old records, except each job's last snapshot, which holds its name.
DELETE FROM records
WHERE at < ?1
  AND rowid NOT IN (SELECT id FROM (SELECT rowid AS id, max(at) FROM records WHERE kind LIKE '%job' GROUP BY profile, job_id));
