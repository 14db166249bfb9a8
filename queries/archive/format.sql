-- Whose file this is, in which format, and whether it holds anything.
SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
FROM pragma_application_id, pragma_user_version;
