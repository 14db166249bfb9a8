-- The home that the archive belongs to.
SELECT path, archived_at FROM home;
