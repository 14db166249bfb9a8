-- Notes where the home lies and when it was last archived. A time over 30 days ahead of this pass came from a wrong clock.
INSERT INTO home (rowid, path, archived_at) VALUES (1, ?1, ?2)
ON CONFLICT DO UPDATE SET
    path = excluded.path,
    archived_at = iif(archived_at - ?2 BETWEEN 0 AND 30 * 86400 * 1000000, archived_at, ?2);
