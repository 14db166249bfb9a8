-- What state.db has gained by 0.19: profiles, and compaction in place.
ALTER TABLE sessions ADD COLUMN archived INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN profile_name TEXT;
ALTER TABLE messages ADD COLUMN active INTEGER NOT NULL DEFAULT 1;
ALTER TABLE messages ADD COLUMN compacted INTEGER NOT NULL DEFAULT 0;

CREATE INDEX idx_sessions_source_id ON sessions (source, id);
CREATE INDEX idx_messages_session_active ON messages (session_id, active, timestamp);
