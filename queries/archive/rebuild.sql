-- Writes the file anew, so that no old text is left in free pages or between rows. `records` has an index, and so
-- keeps its row ids.
VACUUM;
