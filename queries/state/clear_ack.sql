-- Takes an acknowledgement back.
DELETE FROM acks WHERE rowid = ?1;
