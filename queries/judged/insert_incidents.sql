-- One incident. Each parameter names a field of its JSON.
INSERT INTO incidents VALUES (
    :incident_key, :id, :cause_id, :class, :code, :from, :to, :open, :acknowledged, :run_count, :message
);
