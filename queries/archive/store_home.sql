-- Notes where the home lies and when it was last archived.
INSERT INTO home (rowid, path, archived_at) VALUES (1, ?1, ?2)
ON CONFLICT DO UPDATE SET path = excluded.path, archived_at = max(archived_at, excluded.archived_at);
