-- Two small tables that spare a reader and a pass from going through all records. A pass adds them to an archive that
-- lacks them. Triggers keep them true, whichever release writes to the file.

CREATE TABLE record_counts (
    kind TEXT NOT NULL,
    profile TEXT NOT NULL,
    job_id TEXT,
    records INTEGER NOT NULL
);
CREATE INDEX record_counts_by_job ON record_counts (kind, profile, job_id);
INSERT INTO record_counts SELECT kind, profile, job_id, count(*) FROM records GROUP BY kind, profile, job_id;

-- One row: the release that has checked every record for what it would not have stored. Any write takes it away.
CREATE TABLE scrubbed (release TEXT NOT NULL);

CREATE TRIGGER record_added AFTER INSERT ON records BEGIN
    UPDATE record_counts SET records = records + 1
    WHERE kind = new.kind AND profile = new.profile AND job_id IS new.job_id;
    INSERT INTO record_counts SELECT new.kind, new.profile, new.job_id, 1 WHERE changes() = 0;
    DELETE FROM scrubbed;
END;

CREATE TRIGGER record_changed AFTER UPDATE ON records BEGIN
    UPDATE record_counts SET records = records - 1
    WHERE kind = old.kind AND profile = old.profile AND job_id IS old.job_id;
    UPDATE record_counts SET records = records + 1
    WHERE kind = new.kind AND profile = new.profile AND job_id IS new.job_id;
    INSERT INTO record_counts SELECT new.kind, new.profile, new.job_id, 1 WHERE changes() = 0;
    DELETE FROM scrubbed;
END;

CREATE TRIGGER record_deleted AFTER DELETE ON records BEGIN
    UPDATE record_counts SET records = records - 1
    WHERE kind = old.kind AND profile = old.profile AND job_id IS old.job_id;
END;
