-- The one row of schema_version.
INSERT INTO schema_version (version) VALUES (?1);
