-- The unified runtime's link from a run to its session: request_id is cron:<job>:<execution>.
SELECT
    request_id,
    outcome, -- optional
    target_session_id
FROM session_admissions
WHERE principal_id = 'cron-owner';
