-- Notes that a job had something to say at a time.
INSERT INTO message_days (profile, job_id, is_a_report, day, first_at, last_at)
VALUES (?1, ?2, ?3, ?4 / 86400000000, ?4, ?4)
ON CONFLICT DO UPDATE SET first_at = min(first_at, ?4), last_at = max(last_at, ?4);
