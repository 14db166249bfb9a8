-- Whether the file has a table yet.
SELECT count(*) > 0 FROM sqlite_schema WHERE type = 'table' AND name = ?1;
