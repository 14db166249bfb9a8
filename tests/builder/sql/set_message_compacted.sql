-- From 0.19: compaction has archived the message just inserted.
UPDATE messages SET active = 0, compacted = 1 WHERE id = last_insert_rowid();
