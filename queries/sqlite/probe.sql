-- Takes the snapshot, so that a busy or broken database shows before the real work starts.
SELECT count(*) FROM sqlite_master;
