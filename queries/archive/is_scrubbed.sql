-- Whether this release has checked every record, with no write by another since.
SELECT EXISTS (SELECT 1 FROM scrubbed WHERE release = ?1) OR NOT EXISTS (SELECT 1 FROM records);
