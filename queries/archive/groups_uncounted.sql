-- The same as groups.sql, for an archive that has no `record_counts` yet.
SELECT kind, profile, job_id, count(*), min(at) FROM records GROUP BY kind, profile, job_id;
