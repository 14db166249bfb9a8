-- The columns of a message; messages_of_session.sql or messages_between.sql completes the statement.
-- The reader sorts the rows: ORDER BY would copy every content into a sorter.
-- Content is never filtered here, as SQL functions stop at the NUL that opens multimodal content.
-- The last column of the table comes first, so that SQLite decodes a row's header in one go.
SELECT
    display_kind, -- optional
    compacted, -- optional
    id,
    role,
    content,
    tool_call_id, -- optional
    tool_calls, -- optional
    tool_name, -- optional
    finish_reason, -- optional
    active, -- optional
    timestamp,
    session_id
FROM messages
