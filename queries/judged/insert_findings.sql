-- One finding, on a run or on history. Each parameter names a field of its JSON.
INSERT INTO findings VALUES (
    :finding_key, :run_key, :run_id, :code, :severity, :confidence, :from, :to, :open, :acknowledged, :cause_id,
    :message, :evidence
);
