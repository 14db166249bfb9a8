-- What 0.2.0 has told of, the newest first, so that a job's oldest trouble is read last.
SELECT kind, key, jobs, since, last_notice FROM troubles ORDER BY since DESC;
