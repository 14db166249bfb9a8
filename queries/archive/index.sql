-- Where each record lies, so that a window reads only those it needs. An index covers this.
SELECT rowid, kind, profile, job_id, at FROM records;
