-- Notes how far a rule has been followed on a job.
INSERT INTO watches (rule, profile, job_id, asked_at, memory) VALUES (?1, ?2, ?3, ?4, ?5);
