-- What remains of pruned deliveries, in the columns of deliveries.sql.
SELECT execution_id, terminal_status, NULL, NULL, NULL, finished_at FROM delivery_tombstones;
