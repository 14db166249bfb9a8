-- Unified runtime: Hermes, not the model, wrote the message just inserted.
UPDATE messages SET display_kind = 'failed_turn' WHERE id = last_insert_rowid();
