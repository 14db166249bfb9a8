-- One job. Each parameter names a field of its JSON.
INSERT INTO jobs VALUES (
    :job_key, :id, :name, :home, :profile, :kind, :state, :schedule, :last_run_at, :last_verdict, :last_message_at,
    :next_run_at
);
