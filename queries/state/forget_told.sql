-- Makes way for what a call of alert leaves behind, in the same transaction.
DELETE FROM watches;
DELETE FROM troubles;
DELETE FROM job_states;
