-- A commit survives a power cut, and a cleared note is overwritten.
PRAGMA synchronous = FULL;
PRAGMA secure_delete = ON;
