-- How many records the archive holds.
SELECT coalesce(sum(records), 0) FROM record_counts;
