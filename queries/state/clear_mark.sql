-- Takes a mark back.
DELETE FROM marks WHERE rowid = ?1;
