-- How many records the archive holds.
SELECT count(*) FROM records;
