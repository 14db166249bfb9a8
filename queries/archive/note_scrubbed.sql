-- Notes that this release has checked every record.
INSERT OR REPLACE INTO scrubbed (rowid, release) VALUES (1, ?1);
