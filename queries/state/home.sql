-- The home that the file belongs to.
SELECT path FROM home;
