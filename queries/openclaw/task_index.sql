-- The job and the start of each run in a late database. An index covers this.
SELECT rowid, source_id, created_at FROM task_runs WHERE runtime = 'cron';
