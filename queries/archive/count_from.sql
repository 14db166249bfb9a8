-- How many records of a group lie at a moment or after it.
SELECT count(*) FROM records WHERE kind = ?1 AND profile = ?2 AND job_id IS ?3 AND at >= ?4;
