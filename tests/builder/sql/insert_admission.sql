-- Ties a session to its job and execution, through request_id.
INSERT INTO session_admissions (
    admission_id, request_id, principal_id, target_session_id, status
) VALUES (
    :admission_id, :request_id, :principal_id, :target_session_id, :status
);
