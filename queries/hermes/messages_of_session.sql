-- Completes messages.sql for one session.
WHERE session_id = ?1;
