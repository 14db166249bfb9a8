-- One run, with its verdict. Each parameter names a field of its JSON.
INSERT INTO runs VALUES (
    :run_key, :job_key, :id, :job_id, :job_name, :home, :profile, :kind, :execution_id, :session_id, :output_file,
    :trigger, :at, :day, :scheduled_at, :started_at, :finished_at, :duration, :lateness, :status, :end_reason,
    :delivery_outcome, :error, :verdict, :confidence, :keywords, :delivery, :reason, :silent, :incident_id, :model,
    :input_tokens, :output_tokens, :cost, :tool_calls, :tool_errors, :length, :response, :doubtful, :marked
);
