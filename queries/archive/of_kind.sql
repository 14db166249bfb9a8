-- Every record of one kind, in the order of the file.
SELECT rowid, body, profile FROM records NOT INDEXED WHERE kind = ?1;
