-- Notes where the home lies.
INSERT INTO home (rowid, path) VALUES (1, ?1) ON CONFLICT DO UPDATE SET path = excluded.path;
