-- The records whose keys are the same up to their last word. `!` sorts just after a space.
SELECT key, body FROM records WHERE kind = ?1 AND profile = ?2 AND key > ?3 || ' ' AND key < ?3 || '!';
