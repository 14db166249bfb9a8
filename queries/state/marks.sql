-- Every mark, the oldest first. A model's come before all others, because the last mark on a run is the one that counts.
SELECT rowid, profile, job_id, job_name, began_at, ended_at, run_id, execution_id, session_id, output_file, verdict,
    note, author, marked_at
FROM marks ORDER BY author <> 'model', rowid;
