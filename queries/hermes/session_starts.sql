-- Every session's start, from its index.
SELECT rowid, started_at FROM sessions;
