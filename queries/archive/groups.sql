-- For each kind of record and each job: how many records there are, and the time of the oldest.
SELECT kind, profile, job_id, records, (
    SELECT min(at) FROM records
    WHERE records.kind = counts.kind AND records.profile = counts.profile AND records.job_id IS counts.job_id
)
FROM record_counts AS counts
WHERE counts.records > 0;
