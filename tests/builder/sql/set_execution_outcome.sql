-- From 0.21: the newer columns of the execution just inserted.
UPDATE executions SET delivery_outcome = ?1, scheduled_instant = ?2 WHERE rowid = last_insert_rowid();
