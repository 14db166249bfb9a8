-- One snapshot for a batch of reads. It ends when the connection closes.
BEGIN DEFERRED;
