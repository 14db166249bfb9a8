-- The unified runtime: a session's id no longer names its job, its admission does.
ALTER TABLE messages ADD COLUMN display_kind TEXT;

CREATE TABLE session_admissions (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    admission_id TEXT NOT NULL,
    request_id TEXT NOT NULL,
    principal_id TEXT NOT NULL,
    target_session_id TEXT NOT NULL,
    status TEXT NOT NULL,
    outcome TEXT,
    payload_json TEXT
);

CREATE INDEX idx_messages_session_id ON messages (session_id, id);
CREATE INDEX idx_admissions_cron ON session_admissions (principal_id, request_id, target_session_id)
    WHERE principal_id = 'cron-owner';
