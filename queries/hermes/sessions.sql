-- A stretch of sessions, without their system prompts.
-- The last column of the table comes first, so that SQLite decodes a row's header in one go.
SELECT
    profile_name, -- optional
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
    started_at
FROM sessions
WHERE rowid BETWEEN ?1 AND ?2;
