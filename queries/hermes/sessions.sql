-- A stretch of sessions, without their system prompts.
SELECT
    id,
    source, -- optional
    model, -- optional
    model_config, -- optional
    ended_at,
    end_reason,
    title, -- optional
    input_tokens, -- optional
    cache_read_tokens, -- optional
    cache_write_tokens, -- optional
    output_tokens, -- optional
    actual_cost_usd, -- optional
    estimated_cost_usd, -- optional
    profile_name, -- optional
    started_at
FROM sessions
WHERE rowid BETWEEN ?1 AND ?2;
