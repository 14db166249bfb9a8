-- On each side of a time: how many records lie there, and the nearest. Snapshots of jobs say nothing of when time passed.
SELECT
    count(*) FILTER (WHERE at < ?1), max(at) FILTER (WHERE at < ?1),
    count(*) FILTER (WHERE at >= ?1), min(at) FILTER (WHERE at >= ?1)
FROM records
WHERE kind NOT LIKE '%job';
