-- What has been told of, and is not known to be over.
SELECT kind, key, jobs, since, last_notice FROM troubles ORDER BY rowid;
