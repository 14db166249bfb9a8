-- Notes where a job stands.
INSERT INTO job_states (profile, job_id, state) VALUES (?1, ?2, ?3);
