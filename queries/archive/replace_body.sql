-- Gives a record its scrubbed body. It may hold less now, so that a fuller copy can replace it.
UPDATE records SET body = ?2, progress = coalesce(?3, progress) WHERE rowid = ?1;
