-- When a job last sent a report before a moment or, if it never did, a notice. If it sent one on either side of that
-- moment within one day, it was not silent then, and the moment itself is the answer.
SELECT min(last_at, ?3) FROM message_days WHERE profile = ?1 AND job_id = ?2 AND first_at < ?3
ORDER BY is_a_report DESC, day DESC LIMIT 1;
