-- For the writer: a commit survives a power cut, and pruned text is overwritten.
PRAGMA synchronous = FULL;
PRAGMA secure_delete = ON;
