-- Completes messages.sql for a stretch of the table.
WHERE id BETWEEN ?1 AND ?2;
