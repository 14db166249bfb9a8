-- The columns that every era has.
INSERT INTO messages (
    session_id, role, content, tool_call_id, tool_calls, tool_name, timestamp, finish_reason
) VALUES (
    :session_id, :role, :content, :tool_call_id, :tool_calls, :tool_name, :timestamp, :finish_reason
);
