-- One session's events, in order. Each is either JSON or a zstd frame of it.
SELECT rowid, event_json, event_zstd FROM transcript_events WHERE session_id = ?1 ORDER BY seq;
