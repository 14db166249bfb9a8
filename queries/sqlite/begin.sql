-- One snapshot for a batch of reads. It ends when the connection closes.
-- Few pages are read twice, and a cache this small stays in the processor's own.
PRAGMA cache_size = 32;
BEGIN DEFERRED;
