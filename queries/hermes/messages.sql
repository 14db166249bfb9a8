-- The columns of a message; messages_of_session.sql or messages_between.sql completes the statement.
-- The reader sorts the rows: ORDER BY would copy every content into a sorter.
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
    timestamp,
    session_id
FROM messages
