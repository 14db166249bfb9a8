-- Every session's id. This and session_starts.sql read indexes only: a row holds a large system prompt.
SELECT rowid, id FROM sessions;
