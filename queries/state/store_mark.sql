-- Adds a mark.
INSERT INTO marks (
    profile, job_id, job_name, began_at, ended_at, run_id, execution_id, session_id, output_file, verdict, note, author,
    marked_at
) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13);
