-- A send in its present state.
INSERT INTO deliveries (
    execution_id, job_json, content, for_failure, status, created_at, finished_at, error
) VALUES (
    :execution_id, :job_json, :content, :for_failure, :status, :created_at, :finished_at, :error
);
