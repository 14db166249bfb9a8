-- The times of the last so many records of a group before a moment, the latest first.
SELECT at FROM records WHERE kind = ?1 AND profile = ?2 AND job_id IS ?3 AND at < ?4 ORDER BY at DESC LIMIT ?5;
