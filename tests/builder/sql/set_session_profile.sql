-- From 0.19: the profile that owns the session just inserted.
UPDATE sessions SET profile_name = ?1 WHERE rowid = last_insert_rowid();
