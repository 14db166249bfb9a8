-- Keeps all that was written since the lock was taken.
COMMIT;
