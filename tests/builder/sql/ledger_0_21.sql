-- What the ledger has gained by 0.21: the slot that a run served, and what became of its message.
ALTER TABLE executions ADD COLUMN delivery_outcome TEXT;
ALTER TABLE executions ADD COLUMN scheduled_instant TEXT;

CREATE INDEX idx_executions_occurrence ON executions (job_id, scheduled_instant) WHERE status = 'completed';
