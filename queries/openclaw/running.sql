-- The runs in flight, which have no record yet.
SELECT job_id, started_at_ms FROM cron_run_receipts WHERE status = 'running';
