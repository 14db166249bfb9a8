-- How far each rule has been followed on each job.
SELECT rule, profile, job_id, asked_at, memory FROM watches;
