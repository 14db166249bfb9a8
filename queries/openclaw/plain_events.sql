-- The same as events.sql, for a database that does not compress.
SELECT rowid, event_json, NULL FROM transcript_events WHERE session_id = ?1 ORDER BY seq;
