-- One of the jobs that a finding is about. Each parameter names a field of its JSON.
INSERT INTO finding_jobs VALUES (:finding_key, :job_key);
