-- Compression children and sub-agents.
SELECT rowid, parent_session_id FROM sessions WHERE parent_session_id IS NOT NULL;
