-- A stretch of messages, in the columns of messages.sql and with their session.
SELECT
    id,
    role,
    content,
    tool_call_id, -- optional
    tool_calls, -- optional
    tool_name, -- optional
    finish_reason, -- optional
    active, -- optional
    compacted, -- optional
    display_kind, -- optional
    timestamp,
    session_id
FROM messages
WHERE id BETWEEN ?1 AND ?2;
