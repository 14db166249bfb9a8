-- One of the jobs that an incident hit. Each parameter names a field of its JSON.
INSERT INTO incident_jobs VALUES (:incident_key, :job_key);
