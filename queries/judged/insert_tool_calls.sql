-- The outcome of one tool call. Each parameter names a field of its JSON.
INSERT INTO tool_calls VALUES (
    :run_key, :position, :run_id, :job_id, :job_name, :tool, :subject, :role, :outcome, :failed, :error, :truncated,
    :delegated
);
