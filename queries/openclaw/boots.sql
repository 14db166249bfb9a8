-- Each start of the gateway, and its end unless it was killed.
SELECT rowid, started_at_ms, completed_at_ms, outcome FROM gateway_boot_lifecycle;
