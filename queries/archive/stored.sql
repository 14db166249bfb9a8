-- The stage of what is already held under a natural key.
SELECT progress FROM records WHERE kind = ?1 AND profile = ?2 AND key = ?3;
