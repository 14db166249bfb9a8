-- One session's messages. The reader sorts them: ORDER BY would copy every content into a sorter.
-- Content is never filtered here, as SQL functions stop at the NUL that opens multimodal content.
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
    timestamp
FROM messages
WHERE session_id = ?1;
