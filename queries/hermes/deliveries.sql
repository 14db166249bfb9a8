-- The delivery queue, without its payloads.
SELECT
    execution_id,
    status,
    created_at,
    error, -- optional
    for_failure, -- optional
    finished_at
FROM deliveries;
