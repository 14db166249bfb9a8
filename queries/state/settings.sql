-- A commit survives a power cut, and a cleared note is overwritten.
PRAGMA synchronous = FULL;
PRAGMA secure_delete = ON;
-- Nothing is written before the commit. A first write that spilled would put its header down last.
PRAGMA cache_spill = OFF;
