-- The latest copy of a deleted session: JSON Lines, plain or as a zstd frame.
SELECT rowid, encoding, archive_blob FROM session_transcript_archives
WHERE session_id = ?1 ORDER BY created_at DESC LIMIT 1;
