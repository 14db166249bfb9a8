-- A stretch of records.
SELECT kind, profile, key, body FROM records WHERE rowid BETWEEN ?1 AND ?2;
