-- Each job's definition and its state, as JSON.
SELECT job_id, job_json, state_json FROM cron_jobs;
